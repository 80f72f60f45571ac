import { exportJWK, generateKeyPair, SignJWT } from "jose";
import Provider from "oidc-provider";

const REDIRECT_URL = "http://127.0.0.1/callback";

/** Starts `oidc-provider` on loopback, with dynamic client registration and its development login form. */
export async function startOauthIssuer(testNetwork) {
  const { privateKey } = await generateKeyPair("RS256", { extractable: true });
  let handleRequest;
  const url = await testNetwork.serveHttp((request, response) => handleRequest(request, response));
  handleRequest = new Provider(url, {
    jwks: { keys: [{ ...(await exportJWK(privateKey)), kid: "key", alg: "RS256" }] },
    cookies: { keys: ["test"] },
    features: {
      registration: { enabled: true },
      resourceIndicators: {
        getResourceServerInfo: (_context, audience) => ({ audience, scope: "wishes", accessTokenFormat: "jwt" }),
      },
    },
    scopes: ["openid", "wishes"],
  }).callback();

  const signToken = (claims, header = {}) =>
    new SignJWT({ iss: url, exp: Date.now() / 1000 + 600, client_id: "client", ...claims })
      .setProtectedHeader({ alg: "RS256", kid: "key", typ: "at+jwt", ...header })
      .sign(privateKey);
  return { url, signToken };
}

/** An `OAuthClientProvider` for the MCP client. `authorizationCode` is set once `login` has signed in and consented. */
export function createAuthProvider(login) {
  const saved = {};
  const provider = {
    redirectUrl: REDIRECT_URL,
    clientMetadata: { redirect_uris: [REDIRECT_URL], token_endpoint_auth_method: "none", scope: "wishes" },
    clientInformation: () => saved.client,
    saveClientInformation: (client) => Object.assign(saved, { client }),
    tokens: () => saved.tokens,
    saveTokens: (tokens) => Object.assign(saved, { tokens }),
    codeVerifier: () => saved.verifier,
    saveCodeVerifier: (verifier) => Object.assign(saved, { verifier }),
    async redirectToAuthorization(url) {
      provider.authorizationCode = await submitInteractions(url, login);
    },
  };
  return provider;
}

/** Follows the issuer's redirects as a browser does. It stops before the redirect URL, where nothing listens. */
async function submitInteractions(authorizationUrl, login) {
  const cookies = new Map();
  const prompts = ["login", "consent"];
  let url = authorizationUrl;
  while (!url.href.startsWith(REDIRECT_URL)) {
    const form = url.pathname.startsWith("/interaction/") && { prompt: prompts.shift(), login, password: "any" };
    const response = await fetch(url, {
      redirect: "manual",
      headers: { cookie: [...cookies.values()].join("; ") },
      ...(form && { method: "POST", body: new URLSearchParams(form) }),
    });
    for (const [cookie] of response.headers.getSetCookie().map((header) => header.split(";")))
      cookies.set(cookie.split("=")[0], cookie);
    if (!response.headers.has("location"))
      throw new Error(`Expected a redirect from ${url}; received ${await response.text()}`);
    url = new URL(response.headers.get("location"), url);
  }
  if (!url.searchParams.has("code")) throw new Error(`Expected a code in ${url}.`);
  return url.searchParams.get("code");
}
