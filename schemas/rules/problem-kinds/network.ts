import { limits, SECOND } from "../limits.ts";
import type { ProblemKind } from "./kind.ts";

/** Problems of any HTTP request. */
export const networkKinds = {
  dns: {
    section: "§5",
    effect: "unreachable",
    summary: "The name does not resolve.",
    fix: "Publish an A or AAAA record for the name.",
  },
  "address-refused": {
    section: "§9.2",
    effect: "unreachable",
    isExtension: true,
    summary: "The name resolves to an address that is not public.",
    fix: "Point the name at public addresses only.",
  },
  connection: {
    section: "§5",
    effect: "unreachable",
    summary: "The connection failed.",
    fix: "Accept HTTPS connections on port 443 from the public internet.",
  },
  tls: {
    section: "§2.1",
    effect: "unreachable",
    summary: "The TLS handshake failed.",
    fix: "Serve a valid certificate for this name, with its full chain.",
  },
  "connect-timeout": {
    section: "§9.2",
    effect: "unreachable",
    summary: "The connection attempt timed out.",
    fix: "Check that the name resolves quickly, and that no firewall drops connections to port 443.",
  },
  timeout: {
    section: "§9.2",
    effect: "unreachable",
    summary: "The response timed out.",
    fix: "Respond to each request within 10 seconds.",
  },
  "http-status": {
    section: "§5",
    effect: "unreachable",
    summary: "The response was an HTTP error.",
    fix: "Respond with status 200, and exempt the registry's user agent from bot protection.",
  },
  "no-reply": {
    section: "§5",
    effect: "unreachable",
    summary: "The event stream ended without a reply.",
    fix: "Send each request's result before its stream ends.",
  },
  "check-timeout": {
    section: "§5",
    effect: "unreachable",
    isExtension: true,
    summary: `The check of the host took more than ${limits.hostCheckTimeoutMs / SECOND} seconds.`,
    fix: "Respond faster, or remove unresponsive servers from the descriptor.",
  },
  cancelled: {
    section: "§5",
    effect: "unreachable",
    isExtension: true,
    summary: "The request was cancelled.",
    fix: "Try again.",
  },
  "url-refused": {
    section: "§9.2",
    effect: "non-conformant",
    summary: "The URL may not be fetched.",
    fix: "Use HTTPS on port 443 and a domain name, with no user or password.",
  },
  redirect: {
    section: "§9.2",
    effect: "non-conformant",
    summary: "The response was a redirect, which is never followed.",
    fix: "Respond at the URL itself, or use the URL that it redirects to.",
  },
  "too-large": {
    section: "§9.2",
    effect: "non-conformant",
    summary: "The response is too large.",
    fix: "Keep a descriptor within 64 KB and a server's reply within 256 KB, uncompressed; paginate tools/list.",
  },
  "content-encoding": {
    section: "§9.2",
    effect: "non-conformant",
    summary: "The response's Content-Encoding cannot be decoded.",
    fix: "Send it uncompressed, or compressed once with gzip or br.",
  },
} as const satisfies Record<string, ProblemKind>;
