import { SECOND } from "../../schemas/rules/limits.ts";
import type { HttpClient } from "../http/http-client.ts";
import { NetworkError } from "../http/network-error.ts";
import { createEndpoint, type EndpointOptions, type HttpHeaders } from "./endpoint.ts";
import { McpResponseError } from "./mcp-error.ts";
import type { Message } from "./messages.ts";
import { type RpcResult, sendRpcRequest } from "./send-rpc-request.ts";

/** The timeout of a cancellation or a session's DELETE, whose responses are ignored. */
const CLEANUP_TIMEOUT_MS = 2 * SECOND;

export type TransportOptions = EndpointOptions;

export interface MessageOptions {
  headers: HttpHeaders;
  signal?: AbortSignal | undefined;
  /** Defaults to `timeouts.requestMs` of the HTTP client. */
  timeoutMs?: number | undefined;
  /** Whether to send `notifications/cancelled` if the request times out or is aborted. */
  notifyOnCancel?: boolean;
}

/** MCP's Streamable HTTP for one session. It opens no standalone GET stream, because nothing reads notifications. */
export interface Transport {
  readonly defaultTimeoutMs: number;
  request(method: string, params: Message, options: MessageOptions): Promise<RpcResult>;
  notify(method: string, options: MessageOptions): Promise<void>;
  /** Waits for pending cancellations, then ends the session that `headers` names, if any. Never rejects. */
  close(headers: HttpHeaders): Promise<void>;
}

export function createTransport(httpClient: HttpClient, url: string, options: TransportOptions): Transport {
  const send = createEndpoint(httpClient, url, options);
  const defaultTimeoutMs = httpClient.timeouts.requestMs;
  const cleanupTimeoutMs = Math.min(CLEANUP_TIMEOUT_MS, defaultTimeoutMs);
  let lastRequestId = 0;
  let cancellations: Promise<unknown> | undefined;

  function sendCancellation(requestId: number, reason: string, headers: HttpHeaders): void {
    const message = { method: "notifications/cancelled", params: { requestId, reason } };
    cancellations = Promise.allSettled([
      cancellations,
      send("POST", { message, headers, timeoutMs: cleanupTimeoutMs }),
    ]).then(() => {});
  }

  return {
    defaultTimeoutMs,

    async request(method, params, { headers, signal, timeoutMs = defaultTimeoutMs, notifyOnCancel }) {
      const id = ++lastRequestId;
      try {
        return await sendRpcRequest(send, url, { id, method, params, headers, timeoutMs, signal });
      } catch (error) {
        const code = error instanceof NetworkError && error.sent ? error.problem.code : undefined;
        if (notifyOnCancel && (code === "timeout" || code === "cancelled")) sendCancellation(id, code, headers);
        throw error;
      }
    },

    async notify(method, { headers, signal }) {
      const response = await send("POST", { message: { method }, headers, signal });
      if (response.status >= 300) throw new McpResponseError(url, method, response, undefined);
    },

    async close(headers) {
      await cancellations;
      if (headers["mcp-session-id"]) await send("DELETE", { headers, timeoutMs: cleanupTimeoutMs }).catch(() => {});
    },
  };
}
