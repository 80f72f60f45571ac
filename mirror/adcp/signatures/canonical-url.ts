import { getHostname } from "../../../schemas/rules/hosts.ts";

// The URL parser would repair an empty authority, a backslash or whitespace, which another parser might reject.
const WELL_FORMED_URL = /^https?:\/\/(?!\/)[^\s\\\p{Cc}]+$/iu;
const UNRESERVED_CHARACTER = /[\w.~-]/;

/** The form in which AdCP signs and compares a URL, or undefined if `text` is malformed. */
export function toCanonicalUrl(text: string): string | undefined {
  const url = WELL_FORMED_URL.test(text) ? URL.parse(text) : null;
  if (!url) return undefined;
  const host = getHostname(url);
  if (host.split(".").includes("")) return undefined;
  // The parser re-encodes a query and drops an empty one, but the query is signed verbatim.
  const query = /^[^?#]*(\?[^#]*)/.exec(text)?.[1] ?? "";
  return `${url.protocol}//${host}${url.port && `:${url.port}`}${url.pathname.replace(/%[\da-f]{2}/gi, normalizePercentEncoding)}${query}`;
}

/** RFC 3986 §6.2.2 */
function normalizePercentEncoding(encoded: string): string {
  const character = String.fromCharCode(Number.parseInt(encoded.slice(1), 16));
  return UNRESERVED_CHARACTER.test(character) ? character : encoded.toUpperCase();
}
