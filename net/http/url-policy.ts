import { getHostname, getUrlError, isHost, isLocalhost, isLoopbackUrl } from "../../schemas/rules/hosts.ts";
import { createProblem } from "../../schemas/rules/problems.ts";
import { quoteText } from "../../schemas/rules/text.ts";
import { NetworkError } from "./network-error.ts";

/**
 * The SSRF policy of a request, selected by who supplied its URL.
 * - `holder`: §9.2, and public addresses only.
 * - `webhook`: the same, on any port.
 * - `trusted`: the user supplied it. Any address and port; plain HTTP only on loopback.
 */
export type UrlPolicy = "holder" | "webhook" | "trusted";

/** Parses `text`, and throws a `url-refused` error unless `urlPolicy` allows it. */
export function validateUrl(text: string, urlPolicy: UrlPolicy, isAllowedAddress: (address: string) => boolean): URL {
  const url = URL.parse(text);
  const reason = url ? getPolicyViolation(url, urlPolicy, isAllowedAddress) : "it is not a URL";
  if (url && !reason) return url;
  // Credentials and the query string may be secrets.
  const redactedUrl = quoteText(url?.host ? `${url.protocol}//${url.host}${url.pathname}` : text);
  throw new NetworkError(createProblem("url-refused", { message: `${redactedUrl} may not be fetched: ${reason}.` }));
}

/** Returns a URL's host in the form that sockets take: an IPv6 address has no brackets. */
export function getSocketHost(url: URL): string {
  return url.hostname.startsWith("[") ? url.hostname.slice(1, -1) : getHostname(url);
}

function getPolicyViolation(
  url: URL,
  urlPolicy: UrlPolicy,
  isAllowedAddress: (address: string) => boolean,
): string | undefined {
  if (urlPolicy === "holder" || url.username || url.password) return getUrlError(url);
  const host = getSocketHost(url);
  if (urlPolicy === "trusted" && url.protocol === "http:") {
    return isLoopbackUrl(url) ? undefined : "plain HTTP is for loopback only, so use HTTPS";
  }
  if (url.protocol !== "https:") return getUrlError(url);
  // Sockets skip the lookup for an IP literal, so this is the only place that checks its address.
  if (urlPolicy === "trusted" || isHost(host) || isLocalhost(host) || isAllowedAddress(host)) return undefined;
  return "its host is not a domain name";
}
