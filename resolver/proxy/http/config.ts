import { IstoError } from "../../../schemas/rules/errors.ts";
import { isLoopbackHost, isLoopbackUrl } from "../../../schemas/rules/hosts.ts";
import { quoteText } from "../../../schemas/rules/text.ts";
import type { AgentFlags } from "../../open.ts";

const MIN_HOST_TOKEN_LENGTH = 32;

/** The flags of `isto proxy --http`. */
export interface HttpProxyOptions extends AgentFlags {
  port: number;
  listen: string;
  metricsPort?: number;
  publicUrl?: string;
  database?: string;
  hostToken?: string;
  oauthIssuer?: string;
  /** Tool calls per person and minute. */
  rateLimit: number;
  /** How long a closed wish is stored, in milliseconds. */
  retention: number;
}

export type AuthConfig = { mode: "host-token"; token: string } | { mode: "oauth"; issuer: string };

export interface HttpProxyConfig {
  auth: AuthConfig;
  /** Undefined means the address that the proxy listens on. */
  publicOrigin?: string;
}

export function parseHttpProxyConfig(options: HttpProxyOptions): HttpProxyConfig {
  const auth = parseAuthConfig(options);
  const { publicUrl, listen } = options;
  if (publicUrl === undefined) {
    if (auth.mode !== "oauth" || isLoopbackHost(listen)) return { auth };
    throw new IstoError("input", `--oauth-issuer with --listen ${listen} requires --public-url, the tokens' audience.`);
  }
  const { origin, href } = parseSecureUrl("--public-url", publicUrl);
  if ([`${origin}/`, `${origin}/mcp`].includes(href)) return { auth, publicOrigin: origin };
  throw new IstoError("input", `--public-url must be an origin without a path; received ${quoteText(publicUrl)}.`);
}

function parseAuthConfig({ hostToken, oauthIssuer }: HttpProxyOptions): AuthConfig {
  if (oauthIssuer !== undefined && hostToken === undefined) {
    parseSecureUrl("--oauth-issuer", oauthIssuer);
    return { mode: "oauth", issuer: oauthIssuer };
  }
  if (hostToken === undefined || oauthIssuer !== undefined) {
    const cause = hostToken === undefined ? "neither is set" : "both are set";
    const variables = "ISTO_HOST_TOKEN and ISTO_OAUTH_ISSUER";
    throw new IstoError(
      "input",
      `--http requires exactly one of --host-token and --oauth-issuer, or of ${variables}; ${cause}.`,
    );
  }
  const token = hostToken.trim();
  if (token.length >= MIN_HOST_TOKEN_LENGTH && /^[!-~]+$/.test(token)) return { mode: "host-token", token };
  throw new IstoError(
    "input",
    `--host-token must be at least ${MIN_HOST_TOKEN_LENGTH} ASCII characters without spaces.`,
  );
}

function parseSecureUrl(flag: string, text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol === "https:" || (url?.protocol === "http:" && isLoopbackUrl(url))) return url;
  throw new IstoError(
    "input",
    `${flag} must be an HTTPS URL, or an HTTP URL on loopback; received ${quoteText(text)}.`,
  );
}
