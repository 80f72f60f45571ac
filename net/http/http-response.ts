export interface HttpResponseHead {
  status: number;
  /** Keyed by lower-case name. Repeated headers are joined with commas, except `set-cookie`, with newlines. */
  headers: Record<string, string | undefined>;
}

export interface HttpResponse extends HttpResponseHead {
  /** Decompressed. Empty if `status` is 300 or above and the body could not be read within the limits. */
  body: Uint8Array;
}

/** Returns `application/json` for `Content-Type: Application/JSON; charset=UTF-8`. */
export function getMediaType({ headers }: HttpResponseHead): string {
  return (headers["content-type"] ?? "")
    .replace(/[;,].*/, "")
    .trim()
    .toLowerCase();
}

export function isJson(head: HttpResponseHead): boolean {
  return /^(application|text)\/(.+\+)?json$/.test(getMediaType(head));
}

export function isRedirect({ status }: HttpResponseHead): boolean {
  return status >= 300 && status < 400 && status !== 304;
}

/** Resolves the `Location` header against `requestUrl`. */
export function getRedirectTarget({ headers }: HttpResponseHead, requestUrl: string): URL | undefined {
  return (headers.location && URL.parse(headers.location, requestUrl)) || undefined;
}
