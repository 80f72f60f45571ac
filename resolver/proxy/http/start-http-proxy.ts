import { once } from "node:events";
import type { ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import Fastify, { type FastifyError, type FastifyInstance } from "fastify";
import type { Logger } from "pino";
import { createHttpClient } from "../../../net/http/http-client.ts";
import { createIssuerKeyCache } from "../../../net/oauth/issuer-key-cache.ts";
import { buildResourceMetadata } from "../../../net/oauth/resource-metadata.ts";
import { getErrorMessage, IstoError } from "../../../schemas/rules/errors.ts";
import { KB, SECOND } from "../../../schemas/rules/limits.ts";
import type { Store } from "../../storage/store.ts";
import { createTools } from "../../tools/create-tools.ts";
import type { Resolver } from "../../types.ts";
import { createCallHandler } from "../call-handler.ts";
import { createErrorResponse, ERROR_CODES } from "../mcp/protocol.ts";
import { addChatView } from "../view/add-chat-view.ts";
import type { ChatView } from "../view/chat-view.ts";
import { type Authenticator, createHostTokenAuthenticator, createOauthAuthenticator } from "./authenticators.ts";
import { type HttpProxyOptions, parseHttpProxyConfig } from "./config.ts";
import { addHealthRoute } from "./health-route.ts";
import { HttpError } from "./http-error.ts";
import { addMcpRoutes, MCP_PATH } from "./mcp-routes.ts";
import { addMetrics, createMetricsApp } from "./metrics.ts";
import { DEFAULT_STORAGE_LIMITS, limitStorage } from "./person-limits.ts";

const MAX_BODY_BYTES = 64 * KB;
const REQUEST_TIMEOUT_MS = 30 * SECOND;
const DRAIN_TIMEOUT_MS = 5 * SECOND;
const METADATA_PATH = "/.well-known/oauth-protected-resource";

export interface HttpProxyDependencies {
  resolver: Resolver;
  logger: Logger;
  chatView: ChatView;
  /** The store that `resolver` uses. */
  store: Store;
  responseTimeoutMs?: number;
}

export interface HttpProxy {
  /** The MCP endpoint. */
  url: string;
  metricsUrl?: string;
  /** Gives open calls `drainTimeoutMs`, then interrupts all but the in-flight publishes. The resolver stays open. */
  stop(drainTimeoutMs?: number): Promise<void>;
}

/** The proxy for many people. It asks only in the client's view or form, and logs no request. */
export async function startHttpProxy(
  options: HttpProxyOptions,
  dependencies: HttpProxyDependencies,
): Promise<HttpProxy> {
  const { resolver, logger, chatView, store, responseTimeoutMs } = dependencies;
  const { auth, publicOrigin } = parseHttpProxyConfig(options);
  const tools = createTools(limitStorage(resolver, DEFAULT_STORAGE_LIMITS), { responseTimeoutMs });
  const handler = addChatView(createCallHandler({ tools }), { chatView, store, resolver, tools, responseTimeoutMs });
  const service = addMetrics(handler);
  const app = Fastify({ bodyLimit: MAX_BODY_BYTES, requestTimeout: REQUEST_TIMEOUT_MS });
  const metricsApp = options.metricsPort === undefined ? undefined : createMetricsApp(service.registry);
  const openResponses = new Set<ServerResponse>();
  let origin = "";
  const getResource = (): string => `${origin}${MCP_PATH}`;

  app.server.on("request", (_request, response) => {
    openResponses.add(response.once("close", () => openResponses.delete(response)));
  });
  app.setErrorHandler((error: FastifyError | HttpError, _request, reply) => {
    const { statusCode = 500 } = error;
    if (statusCode === 500) logger.error({ err: error }, "request failed");
    const code = statusCode < 500 ? ERROR_CODES.invalidRequest : ERROR_CODES.internalError;
    reply.code(statusCode).headers(error instanceof HttpError ? error.headers : {});
    return createErrorResponse(null, code, statusCode === 500 ? "Internal error." : error.message);
  });
  addHealthRoute(app, store);
  app.addHook("onClose", async () => metricsApp?.close());
  addMcpRoutes(app, {
    service,
    authenticate:
      auth.mode === "oauth"
        ? setUpOauth(app, auth.issuer, getResource, logger)
        : createHostTokenAuthenticator(auth.token),
    getOrigin: () => origin,
    callsPerMinute: options.rateLimit,
  });

  try {
    if (metricsApp) await startListening(metricsApp, "127.0.0.1", Number(options.metricsPort));
    await startListening(app, options.listen, options.port);
  } catch (error) {
    await app.close();
    throw error;
  }
  origin = publicOrigin ?? app.listeningOrigin;

  const waitForResponses = () => Promise.allSettled(Array.from(openResponses, (response) => once(response, "close")));
  return {
    url: getResource(),
    metricsUrl: metricsApp && `${metricsApp.listeningOrigin}/metrics`,
    async stop(drainTimeoutMs = DRAIN_TIMEOUT_MS) {
      const closeCompletion = app.close();
      const drainResponses = () => Promise.race([waitForResponses(), sleep(drainTimeoutMs, undefined, { ref: false })]);
      await drainResponses();
      await handler.close();
      await drainResponses();
      app.server.closeAllConnections();
      await closeCompletion;
    },
  };
}

async function startListening(app: FastifyInstance, host: string, port: number): Promise<void> {
  await app.listen({ port, host }).catch((cause) => {
    throw new IstoError("unavailable", `Cannot listen on ${host} port ${port}: ${getErrorMessage(cause)}`, { cause });
  });
}

/** Makes `app` an OAuth resource server (RFC 9728). */
function setUpOauth(app: FastifyInstance, issuer: string, getResource: () => string, logger: Logger): Authenticator {
  const httpClient = createHttpClient({ proxy: "environment" });
  const onError = (error: unknown): void =>
    logger.warn({ reason: getErrorMessage(error) }, "fetching the issuer's keys failed");
  for (const path of [METADATA_PATH, `${METADATA_PATH}${MCP_PATH}`]) {
    app.get(path, () => buildResourceMetadata(getResource(), issuer));
  }
  app.addHook("onClose", () => httpClient.close());
  const findKeys = createIssuerKeyCache({ issuer, httpClient, now: Date.now, onError });
  return createOauthAuthenticator({ issuer, findKeys, getResource });
}
