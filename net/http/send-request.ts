import type { Dispatcher } from "undici";
import { KB } from "../../schemas/rules/limits.ts";
import type { Problem } from "../../schemas/rules/problems.ts";
import { type BodyDecoder, createBodyDecoder } from "./body-decoder.ts";
import type { HttpResponse, HttpResponseHead } from "./http-response.ts";
import { NetworkError } from "./network-error.ts";

/** A stream usually ends right after its last event, and waiting for the end keeps the connection reusable. */
const STREAM_END_TIMEOUT_MS = 25;
/**
 * A streamed body is paused after this many bytes. It must exceed one socket read (64 KB): on each resume, undici reads
 * once more and copies all unparsed bytes, so with less they would accumulate and the cost would be quadratic.
 */
export const BYTES_PER_TURN = 256 * KB;
const EMPTY_BODY = new Uint8Array();
/** Shared, to avoid capturing a stack trace that nothing reads. */
const ABORTED_ERROR = new Error("The request was aborted.");

export interface OutgoingRequest {
  url: URL;
  method: string;
  headers: Record<string, string>;
  body: string | Uint8Array | undefined;
  maxBytes: number;
  shouldStopReading: ((head: HttpResponseHead, chunk: Uint8Array) => boolean) | undefined;
  onBodyChunk: ((chunk: Uint8Array) => void) | undefined;
  toProblem(error: unknown, isSent: boolean): Problem;
}

export interface PendingRequest {
  response: Promise<HttpResponse>;
  /** Whether the request has been written to a connection. */
  isSent(): boolean;
  /** Rejects `response` at once. A request that is not yet sent is then never sent. */
  abort(problem: Problem, cause?: unknown): void;
}

/** Sends one request and reads its response. `dispatch` reports when the request is written, unlike `request`. */
export function sendRequest(dispatcher: Dispatcher, request: OutgoingRequest): PendingRequest {
  const { url, method, headers, body, maxBytes, shouldStopReading, onBodyChunk, toProblem } = request;
  const chunks: Buffer[] = [];
  let [isSent, isSettled] = [false, false];
  /** Set from the start of the request to the end of its response. */
  let controller: Dispatcher.DispatchController | undefined;
  let receivedByteCount = 0;
  let nextPauseOffset = BYTES_PER_TURN;
  let head: HttpResponseHead | undefined;
  let decoder: BodyDecoder | undefined;
  let streamEndTimer: NodeJS.Timeout | undefined;
  let settlePromise: (outcome: HttpResponse | NetworkError) => void;
  const response = new Promise<HttpResponse>((resolve, reject) => {
    // undici returns a connection to its pool in a setImmediate that it schedules after onResponseEnd. An earlier
    // next request would open a second connection.
    settlePromise = (outcome) =>
      outcome instanceof NetworkError ? reject(outcome) : queueMicrotask(() => setImmediate(resolve, outcome));
  });

  function settleResponse(outcome: HttpResponse | NetworkError): void {
    if (isSettled) return;
    isSettled = true;
    clearTimeout(streamEndTimer);
    decoder?.destroy();
    controller?.abort(ABORTED_ERROR);
    settlePromise(outcome);
  }

  function resolveResponse(): void {
    if (head) settleResponse({ ...head, body: Buffer.concat(chunks) });
  }

  function abort(problem: Problem, cause?: unknown): void {
    if (streamEndTimer) resolveResponse();
    // An error status is a usable response even if its body is too large or too slow.
    else if (head && head.status >= 300 && problem.code !== "cancelled") settleResponse({ ...head, body: EMPTY_BODY });
    else settleResponse(new NetworkError(problem, { sent: isSent, cause }));
  }

  function checkCompletion(chunk: Uint8Array): void {
    if (head && !isSettled && !streamEndTimer && shouldStopReading?.(head, chunk)) {
      streamEndTimer = setTimeout(resolveResponse, STREAM_END_TIMEOUT_MS);
    }
  }

  function onData(chunk: Buffer): void {
    if (isSettled) return;
    if (onBodyChunk && head?.status === 200) onBodyChunk(chunk);
    else chunks.push(chunk);
    checkCompletion(chunk);
  }

  dispatcher.dispatch(
    { origin: url.origin, path: url.pathname + url.search, method, headers, body: body ?? null },
    {
      onRequestStart(requestController) {
        if (isSettled) return requestController.abort(ABORTED_ERROR);
        controller = requestController;
        isSent = true;
      },
      onResponseStart(_controller, status, responseHeaders) {
        if (status < 200) return;
        head = { status, headers: joinRepeatedHeaders(responseHeaders) };
        const callbacks = { onData, onEnd: resolveResponse, onProblem: abort };
        decoder = createBodyDecoder(head, maxBytes, callbacks);
        checkCompletion(EMPTY_BODY);
      },
      onResponseData(responseController, chunk) {
        decoder?.write(chunk);
        receivedByteCount += chunk.length;
        // If undici is paused at the last byte, it reports the server's closing of the connection as an error.
        const isLastChunk = receivedByteCount === Number(head?.headers["content-length"]);
        if (!onBodyChunk || isSettled || isLastChunk || receivedByteCount < nextPauseOffset) return;
        nextPauseOffset = receivedByteCount + BYTES_PER_TURN;
        // A fast connection delivers megabytes in one turn of the event loop, and processing them would block it.
        responseController.pause();
        setImmediate(() => responseController.resume());
      },
      onResponseEnd() {
        controller = undefined;
        decoder?.end();
      },
      onResponseError(_controller, error) {
        if (!isSettled) abort(toProblem(error, isSent), error);
      },
    },
  );
  return { response, isSent: () => isSent, abort };
}

function joinRepeatedHeaders(headers: Dispatcher.ResponseData["headers"]): HttpResponseHead["headers"] {
  for (const [name, value] of Object.entries(headers)) {
    if (Array.isArray(value)) headers[name] = value.join(name === "set-cookie" ? "\n" : ", ");
  }
  return headers as HttpResponseHead["headers"];
}
