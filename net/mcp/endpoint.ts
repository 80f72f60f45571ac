import { limits } from "../../schemas/rules/limits.ts";
import type { HttpClient, RequestOptions } from "../http/http-client.ts";
import type { HttpResponse } from "../http/http-response.ts";
import type { UrlPolicy } from "../http/url-policy.ts";
import { createCookieStore } from "./cookie-store.ts";
import type { Message } from "./messages.ts";

export type HttpHeaders = Record<string, string>;

const HEADERS_BY_METHOD = {
  POST: { "content-type": "application/json", accept: "application/json, text/event-stream" },
  GET: { accept: "text/event-stream" },
  DELETE: {},
};

export interface EndpointOptions {
  urlPolicy?: UrlPolicy | undefined;
  /** Returns additional headers for each HTTP request, such as a token or a signature of the request. */
  headers?:
    | ((request: {
        method: string;
        url: string;
        headers: HttpHeaders;
        body: string | undefined;
      }) => HttpHeaders | Promise<HttpHeaders>)
    | undefined;
}

export interface EndpointRequest extends Pick<RequestOptions, "signal" | "timeoutMs" | "shouldStopReading"> {
  headers: HttpHeaders;
  message?: Message;
}

/** Without `shouldStopReading`, the response is complete as soon as its headers arrive. */
export type SendToEndpoint = (
  method: keyof typeof HEADERS_BY_METHOD,
  request: EndpointRequest,
) => Promise<HttpResponse>;

/** Returns a function that sends the HTTP requests of one MCP session to `url`, with that session's cookies. */
export function createEndpoint(httpClient: HttpClient, url: string, options: EndpointOptions): SendToEndpoint {
  const cookies = createCookieStore(url);
  return async (method, { message, signal, timeoutMs, shouldStopReading, ...request }) => {
    const body = message && JSON.stringify({ jsonrpc: "2.0", ...message });
    const cookie = await cookies.getCookieHeader();
    const headers: HttpHeaders = { ...HEADERS_BY_METHOD[method], ...request.headers, ...(cookie && { cookie }) };
    if (options.headers) Object.assign(headers, await options.headers({ method, url, headers, body }));
    return httpClient.request(url, {
      method,
      headers,
      body,
      signal,
      timeoutMs,
      maxBytes: limits.serverReplyBytes,
      urlPolicy: options.urlPolicy,
      shouldStopReading(head, chunk) {
        // Saved when the headers arrive, because resuming a broken stream needs them too.
        if (chunk.length === 0) cookies.saveCookies(head);
        return shouldStopReading?.(head, chunk) ?? true;
      },
    });
  };
}
