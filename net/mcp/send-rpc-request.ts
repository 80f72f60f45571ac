import { setTimeout as sleep } from "node:timers/promises";
import { decodeText } from "../../schemas/rules/json.ts";
import { limits } from "../../schemas/rules/limits.ts";
import { createProblem } from "../../schemas/rules/problems.ts";
import { isObject } from "../../schemas/rules/shape.ts";
import { getMediaType, type HttpResponse, type HttpResponseHead, isJson } from "../http/http-response.ts";
import { NetworkError } from "../http/network-error.ts";
import { startDeadline } from "./deadline.ts";
import type { EndpointRequest, HttpHeaders, SendToEndpoint } from "./endpoint.ts";
import { createEventStreamReader } from "./event-stream.ts";
import { createProtocolError, McpResponseError } from "./mcp-error.ts";
import { isResponseTo, type Message, parseMessages } from "./messages.ts";

const METHOD_NOT_FOUND = { code: -32601, message: "Method not found" };
/** Each response to a server's request costs an HTTP request, so further ones are ignored. */
const MAX_SERVER_REQUEST_COUNT = 4;
const DEFAULT_RECONNECT_DELAY_MS = 250;
const MAX_FAILED_RECONNECT_COUNT = 3;

export interface RpcRequest {
  id: number;
  method: string;
  params: Message;
  headers: HttpHeaders;
  timeoutMs: number;
  signal: AbortSignal | undefined;
}

export interface RpcResult {
  result: Message;
  /** The status and headers of the POST. */
  head: HttpResponseHead;
}

/** POSTs one JSON-RPC request exactly once, and reads its response from JSON or from a resumable event stream. */
export async function sendRpcRequest(send: SendToEndpoint, url: string, request: RpcRequest): Promise<RpcResult> {
  const { id, method, params, timeoutMs, signal } = request;
  let { headers } = request;
  let streamHead: HttpResponseHead | undefined;
  let rpcResponse: Message | undefined;
  let lastEventId = "";
  let reconnectDelayMs = DEFAULT_RECONNECT_DELAY_MS;
  let serverRequestCount = 0;

  function onMessage(message: Message): void {
    if (isResponseTo(message, id)) rpcResponse ??= message;
    else if (message.method && "id" in message && serverRequestCount++ < MAX_SERVER_REQUEST_COUNT) {
      // A server may withhold its response until its own request, such as a ping, is answered.
      const outcome = message.method === "ping" ? { result: {} } : { error: METHOD_NOT_FOUND };
      send("POST", { message: { id: message.id, ...outcome }, headers, signal }).catch(() => {});
    }
  }

  /** Reads one HTTP response. Resolves to `undefined` if the connection fails and the stream can be resumed. */
  async function readResponse(httpMethod: "POST" | "GET", options: EndpointRequest): Promise<HttpResponse | undefined> {
    let readChunk: ((chunk: Uint8Array) => void) | undefined;
    const shouldStopReading = (head: HttpResponseHead, chunk: Uint8Array) => {
      if (!readChunk && getMediaType(head) === "text/event-stream") readChunk = openStream(head);
      readChunk?.(chunk);
      return rpcResponse !== undefined;
    };
    try {
      return await send(httpMethod, { ...options, timeoutMs, shouldStopReading });
    } catch (error) {
      if (lastEventId && error instanceof NetworkError && error.problem.code === "connection") return undefined;
      throw error;
    }
  }

  function openStream(head: HttpResponseHead): (chunk: Uint8Array) => void {
    streamHead ??= head;
    // The stream of initialize belongs to the session that its own headers announce.
    const sessionId = head.headers["mcp-session-id"];
    if (sessionId) headers = { "mcp-session-id": sessionId, ...headers };
    return createEventStreamReader({
      onMessage,
      onEventId: (eventId) => (lastEventId = eventId),
      onRetry: (delayMs) => (reconnectDelayMs = Math.min(delayMs, timeoutMs)),
    });
  }

  async function resumeStream(signal: AbortSignal): Promise<void> {
    let failedCount = 0;
    for (let index = 0; index < limits.streamResumptions && failedCount < MAX_FAILED_RECONNECT_COUNT; index++) {
      await sleep(reconnectDelayMs, undefined, { signal });
      // Header values are Latin-1 strings, and SSE requires the id as UTF-8.
      const eventId = Buffer.from(lastEventId).toString("latin1");
      const response = await readResponse("GET", { headers: { ...headers, "last-event-id": eventId }, signal });
      if (rpcResponse || (response && getMediaType(response) !== "text/event-stream")) return;
      failedCount = response?.status === 200 ? 0 : failedCount + 1;
    }
  }

  const deadline = startDeadline(timeoutMs, signal);
  try {
    const response = await readResponse("POST", { message: { id, method, params }, headers, signal });
    if (response && isJson(response)) {
      rpcResponse = parseMessages(decodeText(response.body)).find((message) => isResponseTo(message, id));
    }
    if (response && response.status >= 300) throw new McpResponseError(url, method, response, rpcResponse);
    if (!rpcResponse && lastEventId) await deadline.runFollowUp(resumeStream);

    const head = streamHead ?? response;
    if (head && rpcResponse?.error) {
      throw new McpResponseError(url, method, { ...head, body: new Uint8Array() }, rpcResponse);
    }
    if (head && isObject(rpcResponse?.result)) return { result: rpcResponse.result, head };
    if (rpcResponse || !streamHead) throw createProtocolError(`The response to ${method} is not its JSON-RPC result.`);
    const message = `The server ended its event stream without a reply to ${method}.`;
    throw new NetworkError(createProblem("no-reply", { message }), { sent: true });
  } finally {
    deadline.cancel();
  }
}
