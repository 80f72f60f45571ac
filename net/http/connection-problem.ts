import { getErrorCode, getErrorMessage } from "../../schemas/rules/errors.ts";
import { createProblem, type Problem } from "../../schemas/rules/problems.ts";
import { sanitizeText } from "../../schemas/rules/text.ts";
import { NetworkError } from "./network-error.ts";
import type { NetworkProfile } from "./network-policy.ts";

/** Error codes of the operating system, undici and its HTTP parser. Any other code during a connect is OpenSSL's. */
const NON_TLS_ERROR_CODE = /^(E(?!PROTO$)[A-Z]+$|EAI_|ERR_SOCKET_|UND_|HPE_)/;
const MISSING_ISSUER_CODES = ["UNABLE_TO_VERIFY_LEAF_SIGNATURE", "UNABLE_TO_GET_ISSUER_CERT_LOCALLY"];
const SELF_SIGNED_CODES = ["SELF_SIGNED_CERT_IN_CHAIN", "DEPTH_ZERO_SELF_SIGNED_CERT"];
const PROXY_FAILURE_TEXT = "through the outbound proxy failed";

/** The connection to the outbound proxy itself failed. */
export class ProxyConnectionError extends Error {
  constructor(cause: Error) {
    super("The connection to the outbound proxy failed.", { cause });
  }
}

export interface ConnectionContext {
  url: URL;
  isSent: boolean;
  isProxied: boolean;
  profile: NetworkProfile;
}

/** Converts an error of undici or of a socket to a problem. */
export function toConnectionProblem(error: unknown, { url, isSent, isProxied, profile }: ConnectionContext): Problem {
  if (error instanceof NetworkError) return error.problem;
  const code = getErrorCode(error);
  if (code === "UND_ERR_CONNECT_TIMEOUT") {
    return createProblem("connect-timeout", { message: `The connection to ${url.host} timed out.` });
  }
  if (!isSent && code && !NON_TLS_ERROR_CODE.test(code)) return createTlsProblem(url, code, profile);
  if (!isSent && isProxied) return createProxyProblem(url, error);
  const reason = code && !code.startsWith("UND_") ? code : sanitizeText(getErrorMessage(error));
  return createProblem("connection", { message: `The connection to ${url.host} failed (${reason}).` });
}

/** Whether the name had no address, or the outbound proxy opened no tunnel, which is how it reports such a name. */
export function isUnresolvedProblem({ code, message }: Problem): boolean {
  return code === "dns" || (code === "connection" && message.includes(PROXY_FAILURE_TEXT));
}

function createTlsProblem(url: URL, code: string, profile: NetworkProfile): Problem {
  const sentences = [`The TLS handshake with ${url.host} failed (${code}).`];
  const isIssuerMissing = MISSING_ISSUER_CODES.includes(code);
  if (isIssuerMissing) sentences.push("The server must serve the full chain, including intermediate certificates.");
  // A registry's problems are read by holders, who cannot change its environment.
  if (profile !== "registry" && (isIssuerMissing || SELF_SIGNED_CODES.includes(code))) {
    sentences.push("If your network uses a company root certificate, set NODE_EXTRA_CA_CERTS to its PEM file.");
  }
  return createProblem("tls", { message: sentences.join(" ") });
}

/** Third parties read this problem, so it has neither the proxy's address nor an error message that may contain it. */
function createProxyProblem(url: URL, error: unknown): Problem {
  const status = /^Proxy response \((\d+)\)/.exec(getErrorMessage(error))?.[1];
  const code = getErrorCode(error instanceof ProxyConnectionError ? error.cause : error);
  const reason = status ? `status ${status}` : (code ?? "invalid response");
  return createProblem("connection", {
    message: `The connection to ${url.hostname}:${url.port || 443} ${PROXY_FAILURE_TEXT} (${reason}).`,
  });
}
