import { expect, it } from "vitest";
import { parseHttpProxyConfig } from "../../../../resolver/proxy/http/config.ts";

const hostToken = "x".repeat(32);
const oauthIssuer = "https://issuer.example";

it.each([
  [{}, /exactly one of --host-token and --oauth-issuer.*neither is set/],
  [{ hostToken, oauthIssuer }, /ISTO_HOST_TOKEN.*both are set/],
  [{ hostToken: "x".repeat(31) }, /at least 32/],
  [{ oauthIssuer: "http://issuer.example" }, /--oauth-issuer must be an HTTPS URL/],
  [{ oauthIssuer, listen: "0.0.0.0" }, /requires --public-url/],
  [{ hostToken, publicUrl: "https://proxy.example/isto" }, /without a path/],
])("rejects %j", (options, expectedMessage) => {
  expect(() => parseHttpProxyConfig({ listen: "127.0.0.1", ...options })).toThrow(expectedMessage);
});

it("accepts the endpoint's URL as --public-url, and a token with a trailing newline", () => {
  expect(parseHttpProxyConfig({ hostToken: `${hostToken}\n`, publicUrl: "https://proxy.example/mcp" })).toEqual({
    auth: { mode: "host-token", token: hostToken },
    publicOrigin: "https://proxy.example",
  });
});
