import { IstoError } from "./errors.ts";
import { quoteText } from "./text.ts";

// The last label starts with a letter, which excludes every notation of an IPv4 address (§9.2).
const DOMAIN_NAME = /^(?=.{4,253}$)(?:(?!-)[a-z0-9-]{1,63}(?<!-)\.)+[a-z][a-z0-9-]{0,61}[a-z0-9]$/;
/** 127.0.0.0/8, its IPv4-mapped form and ::1, as the URL parser serializes them. The brackets are optional. */
const LOOPBACK_ADDRESS = /^(127(\.\d+){3}|\[?::(1|ffff:7f[\da-f]{2}:[\da-f]{1,4})\]?)$/;

/** Whether `text` is a canonical host: a lower-case ASCII domain name with no trailing dot. */
export function isHost(text: string): boolean {
  return DOMAIN_NAME.test(text);
}

/** Returns a URL's hostname without the trailing dot that DNS allows. */
export function getHostname(url: URL): string {
  return url.hostname.replace(/\.$/, "");
}

/** RFC 6761 §6.3: these names always resolve to loopback, regardless of DNS. */
export function isLocalhost(hostname: string): boolean {
  return hostname === "localhost" || hostname.endsWith(".localhost");
}

export function isLoopbackHost(hostname: string): boolean {
  return isLocalhost(hostname) || LOOPBACK_ADDRESS.test(hostname);
}

export function isLoopbackUrl(url: URL | null): boolean {
  return url !== null && isLoopbackHost(getHostname(url));
}

/** Converts user input (a pasted URL, upper case, Unicode) to a canonical host, or throws. */
export function parseHost(input: string): string {
  const text = input.trim();
  if (isHost(text)) return text;
  const createInputError = (reason: string) =>
    new IstoError("input", `${quoteText(input)} is not a holder's host: ${reason}.`);
  const url = URL.parse(/^[a-z][a-z0-9+.-]*:\/\//i.test(text) ? text : `https://${text}`);
  if (!url || !/^https?:$/.test(url.protocol) || /\s/.test(text))
    throw createInputError("expected a domain name such as www.example.com");
  if (url.username || url.password) throw createInputError("expected a domain name without a user name or @");
  if (url.port) throw createInputError("only port 443 is allowed (§9.2)");
  const host = getHostname(url);
  if (!isHost(host)) throw createInputError("expected a domain name such as www.example.com, not an IP address (§9.2)");
  return host;
}

/** §9.2: returns the reason why an untrusted URL must not be fetched, or `undefined` if it is allowed. */
export function getUrlError(url: URL): string | undefined {
  if (url.protocol !== "https:") return "it does not use HTTPS";
  if (url.username || url.password) return "it contains a user name or password";
  if (url.port) return "it is not on port 443";
  if (!isHost(getHostname(url))) return "its host is not a domain name";
  return undefined;
}
