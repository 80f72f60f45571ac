import type { HttpClient } from "../../net/http/http-client.ts";
import type { HttpResponse } from "../../net/http/http-response.ts";
import { IstoError } from "../../schemas/rules/errors.ts";
import { limits, SECOND } from "../../schemas/rules/limits.ts";
import { quoteText } from "../../schemas/rules/text.ts";
import { setPauseAwareTimeout } from "../../util/pause-aware-timeout.ts";

export interface FileRequest {
  url: string;
  maxBytes: number;
  method?: "GET" | "HEAD";
  conditionalHeaders?: Record<string, string> | undefined;
  signal?: AbortSignal | undefined;
  /** Called when the response's headers arrive, and for each chunk of its body. */
  onData?: (() => void) | undefined;
  /** Receives the body of a 200 response, which is then not buffered. */
  onBodyChunk?: ((chunk: Uint8Array) => void) | undefined;
}

/** The same for mirrors and agents of every version, so that a registry cannot serve each a different list. */
const REQUEST_HEADERS = { "user-agent": "isto-discovery", accept: "application/json, */*" };

/** Requests a registry's file. A large file may take `limits.registryFetchTimeoutMs`, as long as data keeps arriving. */
export async function requestFile(httpClient: HttpClient, request: FileRequest): Promise<HttpResponse> {
  const { url, method, maxBytes, conditionalHeaders, signal, onData, onBodyChunk } = request;
  const idleTimeoutMs = httpClient.timeouts.requestMs;
  const idleController = new AbortController();
  const startIdleTimeout = () => setPauseAwareTimeout(() => idleController.abort(), idleTimeoutMs);
  let cancelIdleTimeout = startIdleTimeout();
  try {
    return await httpClient.request(url, {
      urlPolicy: "trusted",
      method,
      headers: { ...REQUEST_HEADERS, ...conditionalHeaders },
      maxBytes,
      timeoutMs: limits.registryFetchTimeoutMs,
      signal: signal ? AbortSignal.any([signal, idleController.signal]) : idleController.signal,
      onBodyChunk,
      shouldStopReading() {
        onData?.();
        cancelIdleTimeout();
        cancelIdleTimeout = startIdleTimeout();
        return false;
      },
    });
  } catch (cause) {
    if (!idleController.signal.aborted) throw cause;
    throw new IstoError("unavailable", `It sent no data for ${idleTimeoutMs / SECOND} seconds.`, { cause });
  } finally {
    cancelIdleTimeout();
  }
}

/** Returns the body of a 200 response, or throws an error that names `fileDescription`. */
export function requireBody({ status, headers, body }: HttpResponse, fileDescription: string): Uint8Array {
  if (status === 200) return body;
  const redirect = headers.location ? `, a redirect to ${quoteText(headers.location)}, which is not followed` : "";
  throw new IstoError("unavailable", `The request for ${fileDescription} got HTTP ${status}${redirect}.`);
}

export function getConditionalHeaders({ headers }: HttpResponse): Record<string, string> {
  const { etag, date, "last-modified": lastModified } = headers;
  if (etag) return { "if-none-match": etag };
  // RFC 9110 §8.8.2.2: a file can change again within the second of its Last-Modified date.
  const isStrong = lastModified && Date.parse(date ?? "") > Date.parse(lastModified);
  return isStrong ? { "if-modified-since": lastModified } : {};
}

export function getAgeMs({ headers }: HttpResponse): number {
  return Math.max(0, Number.parseInt(headers.age ?? "", 10) || 0) * SECOND;
}
