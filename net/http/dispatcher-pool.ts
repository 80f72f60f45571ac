import { setMaxListeners } from "node:events";
import { isIP, type LookupFunction } from "node:net";
import { unescape as percentDecode } from "node:querystring";
import { Agent, type buildConnector, type Dispatcher, Pool, ProxyAgent } from "undici";
import { ProxyConnectionError } from "./connection-problem.ts";
import type { NetworkPolicy } from "./network-policy.ts";
import { getSecureContext } from "./secure-context.ts";
import type { UrlPolicy } from "./url-policy.ts";

const KEEP_ALIVE_MS = 4000;
const SOCKET_CLOSE_DELAY_MS = 50;
/** Node's default of 250 ms abandons the working address of a distant server. */
const ADDRESS_ATTEMPT_TIMEOUT_MS = 2000;

/** undici's per-phase timeouts are disabled, because each request has one overall timeout. */
const AGENT_OPTIONS = {
  headersTimeout: 0,
  bodyTimeout: 0,
  keepAliveTimeout: KEEP_ALIVE_MS,
  keepAliveMaxTimeout: KEEP_ALIVE_MS,
};

/** Shared, to avoid capturing a stack trace that nothing reads. */
const CLOSED_ERROR = new Error("The HTTP client is closed.");

export interface DispatcherPool {
  getDispatcher(urlPolicy: UrlPolicy, proxyUrl: URL | undefined): Dispatcher;
  /** Closes every connection, including those that are still being opened. */
  destroy(): void;
}

/** Creates undici agents on demand: one per URL policy, so that an untrusted URL never reuses a trusted connection. */
export function createDispatcherPool(policy: NetworkPolicy, connectTimeoutMs: number): DispatcherPool {
  const dispatchers = new Map<string, Dispatcher>();
  const closeController = new AbortController();
  setMaxListeners(0, closeController.signal);

  function createAgent(urlPolicy: UrlPolicy, proxyUrl: URL | undefined): Dispatcher {
    const socketOptions = {
      secureContext: getSecureContext({ useSystemCa: policy.profile === "personal" }),
      timeout: connectTimeoutMs,
      signal: closeController.signal,
      autoSelectFamily: true,
      autoSelectFamilyAttemptTimeout: ADDRESS_ATTEMPT_TIMEOUT_MS,
    };
    if (proxyUrl) return createProxyAgent(proxyUrl, socketOptions);
    // The socket connects to the addresses that were checked, so DNS rebinding has no effect.
    const lookup: LookupFunction = (host, _options, callback) =>
      policy.resolveAddresses(host, urlPolicy).then(
        (addresses) =>
          callback(
            null,
            addresses.map((address) => ({ address, family: isIP(address) })),
          ),
        (error) => callback(error, []),
      );
    return new Agent({ ...AGENT_OPTIONS, connect: { ...socketOptions, lookup } });
  }

  return {
    getDispatcher(urlPolicy, proxyUrl) {
      const key = proxyUrl?.href ?? urlPolicy;
      const dispatcher = dispatchers.get(key) ?? createAgent(urlPolicy, proxyUrl);
      dispatchers.set(key, dispatcher);
      return dispatcher;
    },
    destroy() {
      for (const dispatcher of dispatchers.values()) dispatcher.destroy(CLOSED_ERROR, () => {});
      // Deferred, so that only sockets that are still connecting receive it. Each one creates a costly AbortError.
      setTimeout(() => closeController.abort(CLOSED_ERROR), SOCKET_CLOSE_DELAY_MS).unref();
    },
  };
}

function createProxyAgent(proxyUrl: URL, socketOptions: { timeout: number }): ProxyAgent {
  const credentials = proxyUrl.username && percentDecode(`${proxyUrl.username}:${proxyUrl.password}`);
  return new ProxyAgent({
    ...AGENT_OPTIONS,
    uri: proxyUrl.origin,
    ...(credentials && { token: `Basic ${Buffer.from(credentials).toString("base64")}` }),
    proxyTls: socketOptions,
    requestTls: socketOptions,
    clientFactory: (origin, options) =>
      new Pool(origin, {
        headersTimeout: socketOptions.timeout,
        connect: markProxyErrors((options as { connect: buildConnector.connector }).connect),
      }),
  });
}

/** Without this, an invalid certificate of the proxy would be reported as the holder's. */
function markProxyErrors(connect: buildConnector.connector): buildConnector.connector {
  // ProxyAgent sets servername even to an IP address, which SNI forbids. Without it, undici derives a valid one.
  return ({ servername: _, ...options }, callback) =>
    connect(options, (error, socket) =>
      error ? callback(new ProxyConnectionError(error), null) : callback(null, socket),
    );
}
