import { setMaxListeners } from "node:events";
import { limits, SECOND } from "../../schemas/rules/limits.ts";
import { createProblem, type Problem } from "../../schemas/rules/problems.ts";
import { VERSION } from "../../schemas/rules/version.ts";
import { setPauseAwareTimeout } from "../../util/pause-aware-timeout.ts";
import { toConnectionProblem } from "./connection-problem.ts";
import { createDispatcherPool } from "./dispatcher-pool.ts";
import type { HttpResponse, HttpResponseHead } from "./http-response.ts";
import { NetworkError } from "./network-error.ts";
import { createNetworkPolicy, type NetworkPolicy, type NetworkPolicyOptions } from "./network-policy.ts";
import { type PendingRequest, sendRequest } from "./send-request.ts";
import type { UrlPolicy } from "./url-policy.ts";

export type { NetworkProfile } from "./network-policy.ts";

/** Time during which the process is paused does not count against these timeouts. */
export interface Timeouts {
  /** One request, from the DNS lookup to the last byte. Defaults to 10 seconds (§9.2). */
  requestMs: number;
  /** One MCP tool call. Defaults to 40 seconds. */
  toolCallMs: number;
  /** All requests of one host's check. Defaults to 60 seconds. */
  hostCheckMs: number;
}

export interface HttpClientOptions extends NetworkPolicyOptions {
  userAgent?: string | undefined;
  timeouts?: Partial<Timeouts> | undefined;
}

export interface RequestOptions {
  method?: string | undefined;
  headers?: Record<string, string> | undefined;
  body?: string | Uint8Array | undefined;
  /** The maximum size of the response body, after decompression. */
  maxBytes: number;
  /** Defaults to `timeouts.requestMs`. */
  timeoutMs?: number | undefined;
  signal?: AbortSignal | undefined;
  /** Defaults to `holder`. */
  urlPolicy?: UrlPolicy | undefined;
  /** Called with an empty chunk when the headers arrive, then with each decoded chunk. `true` completes the response. */
  shouldStopReading?: ((head: HttpResponseHead, chunk: Uint8Array) => boolean) | undefined;
  /** Receives each decoded chunk of a 200 response, whose `body` is then empty. It must not throw. */
  onBodyChunk?: ((chunk: Uint8Array) => void) | undefined;
}

/** All outbound requests go through this client, which applies the SSRF policy, the timeouts and the size limits. */
export interface HttpClient {
  readonly timeouts: Timeouts;
  /** Resolves for any status and never follows a redirect. Rejects with a `NetworkError`, also when aborted. */
  request(url: string, options: RequestOptions): Promise<HttpResponse>;
  /** Whether `urlPolicy` forbids `url` now. Sends nothing. A name that does not resolve is not blocked. */
  isUrlBlocked(url: string, urlPolicy: UrlPolicy): Promise<boolean>;
  /** Creates a client with its own connections, whose requests together must finish within `timeoutMs`. */
  createScopedClient(timeoutMs: number): HttpClient;
  /** Cancels in-flight requests and closes every connection. Idle connections never keep the process alive. */
  close(): Promise<void>;
}

interface ClientConfig {
  policy: NetworkPolicy;
  timeouts: Timeouts;
  defaultHeaders: Record<string, string>;
}

export function createHttpClient(options: HttpClientOptions = {}): HttpClient {
  const policy = createNetworkPolicy(options);
  const timeouts = {
    requestMs: options.timeouts?.requestMs ?? limits.requestTimeoutMs,
    toolCallMs: options.timeouts?.toolCallMs ?? limits.toolCallTimeoutMs,
    hostCheckMs: options.timeouts?.hostCheckMs ?? limits.hostCheckTimeoutMs,
  };
  const userAgent = options.userAgent ?? `isto-discovery/${VERSION}`;
  const defaultHeaders = { "user-agent": userAgent, "accept-encoding": "gzip, br" };
  return createClient({ policy, timeouts, defaultHeaders }, undefined, policy.cancelLookups);
}

function createClient(config: ClientConfig, scopeTimeoutMs: number | undefined, onClose: () => void): HttpClient {
  const { policy, timeouts, defaultHeaders } = config;
  const dispatchers = createDispatcherPool(policy, timeouts.requestMs);
  const inFlightRequests = new Set<PendingRequest>();
  const scopedClients = new Set<HttpClient>();
  /** Set once the client is closed or its scope has timed out. */
  let terminalProblem: Problem | undefined;
  const cancelScopeTimeout =
    scopeTimeoutMs === undefined
      ? undefined
      : setPauseAwareTimeout(() => terminateClient(createProblem("check-timeout")), scopeTimeoutMs);

  function terminateClient(problem: Problem): void {
    terminalProblem = problem;
    for (const pendingRequest of inFlightRequests) pendingRequest.abort(problem);
  }

  function startRequest(url: URL, options: RequestOptions): PendingRequest {
    const { method = "GET", body, maxBytes, urlPolicy = "holder", shouldStopReading, onBodyChunk } = options;
    const headers = { ...defaultHeaders };
    for (const [name, value] of Object.entries(options.headers ?? {})) headers[name.toLowerCase()] = value;
    const proxyUrl = policy.selectProxy(url);
    const toProblem = (error: unknown, isSent: boolean) =>
      toConnectionProblem(error, { url, isSent, isProxied: proxyUrl !== undefined, profile: policy.profile });
    const dispatcher = dispatchers.getDispatcher(urlPolicy, proxyUrl);
    return sendRequest(dispatcher, { url, method, headers, body, maxBytes, shouldStopReading, onBodyChunk, toProblem });
  }

  async function request(rawUrl: string, options: RequestOptions): Promise<HttpResponse> {
    const { timeoutMs = timeouts.requestMs, signal, urlPolicy = "holder" } = options;
    const url = policy.validateUrl(rawUrl, urlPolicy);
    if (signal?.aborted) throw new NetworkError(createProblem("cancelled"), { cause: signal.reason });
    if (terminalProblem) throw new NetworkError(terminalProblem);

    const pendingRequest = startRequest(url, options);
    const onTimeout = () => pendingRequest.abort(createTimeoutProblem(url, timeoutMs, pendingRequest.isSent()));
    const onAbort = () => pendingRequest.abort(createProblem("cancelled"), signal?.reason);
    const cancelTimeout = setPauseAwareTimeout(onTimeout, timeoutMs);
    // Hundreds of concurrent requests may share one signal, which Node would report as a listener leak.
    if (signal) setMaxListeners(0, signal);
    signal?.addEventListener("abort", onAbort);
    inFlightRequests.add(pendingRequest);
    try {
      return await pendingRequest.response;
    } finally {
      cancelTimeout();
      signal?.removeEventListener("abort", onAbort);
      inFlightRequests.delete(pendingRequest);
    }
  }

  function createScopedClient(timeoutMs: number): HttpClient {
    const scopedClient: HttpClient = createClient(config, timeoutMs, () => scopedClients.delete(scopedClient));
    scopedClients.add(scopedClient);
    if (terminalProblem) void scopedClient.close();
    return scopedClient;
  }

  async function close(): Promise<void> {
    cancelScopeTimeout?.();
    terminateClient(createProblem("cancelled"));
    for (const scopedClient of scopedClients) void scopedClient.close();
    dispatchers.destroy();
    onClose();
  }

  return { timeouts, request, isUrlBlocked: policy.isUrlBlocked, createScopedClient, close };
}

function createTimeoutProblem({ host }: URL, timeoutMs: number, isSent: boolean): Problem {
  const timeoutText = `${timeoutMs / SECOND} seconds`;
  return isSent
    ? createProblem("timeout", { message: `${host} sent no complete response within ${timeoutText}.` })
    : createProblem("connect-timeout", { message: `No connection to ${host} was established within ${timeoutText}.` });
}
