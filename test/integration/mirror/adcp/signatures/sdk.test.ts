import { createRequire } from "node:module";
import { expect, it } from "vitest";
import { REQUEST_PROFILE, WEBHOOK_PROFILE } from "../../../../../mirror/adcp/signatures/profiles.ts";
import { signRequest, signWebhook } from "../../../../../mirror/adcp/signatures/sign.ts";
import { verifySignature } from "../../../../../mirror/adcp/signatures/verify.ts";
import { createMemoryVerifier, generateKey } from "../../../../support/mirror/adcp/signing.ts";
import { describeWith, findToolPath } from "../../../../support/prerequisites.ts";

const manifest = findToolPath("node_modules/@adcp/sdk/package.json");
const message = {
  method: "POST",
  url: "https://A.example:443/a/../h%7eook?b=2&a=1",
  headers: { "content-type": "application/json" },
  body: '{"city":"Žilina"}',
};

// The vectors have no private keys, so they cannot test the signer.
describeWith({ "@adcp/sdk": manifest }, "signature interoperability with AdCP's SDK", () => {
  const sdk = createRequire(manifest)("@adcp/sdk/signing");
  const keys = [
    { ...generateKey("ed"), alg: "ed25519", jwa: "EdDSA" },
    { ...generateKey("ec", "P-256"), alg: "ecdsa-p256-sha256", jwa: "ES256" },
  ];

  it.each(keys)("the SDK verifies the registry's $alg requests and webhooks", async (key) => {
    const options = {
      jwks: new sdk.StaticJwksResolver([{ ...key.jwk, alg: key.jwa }]),
      replayStore: new sdk.InMemoryReplayStore(),
      revocationStore: new sdk.InMemoryRevocationStore(),
      capability: { supported: true, covers_content_digest: "required", required_for: [] },
      adcpVersion: "3.2",
    };
    const request = { ...message, headers: { ...message.headers, ...signRequest(message, key, Date.now()) } };
    const webhook = { ...message, headers: signWebhook(message, key, Date.now()) };
    expect((await sdk.verifyRequestSignature(request, options)).status).toBe("verified");
    expect((await sdk.verifyWebhookSignature(webhook, options)).status).toBe("verified");
  });

  it.each(keys)("the registry verifies the SDK's $alg requests and webhooks", async ({ id, alg, jwk, privateKey }) => {
    const key = { keyid: id, alg, privateKey: { ...jwk, ...privateKey.export({ format: "jwk" }) } };
    const verifyHeaders = (profile, { headers }) =>
      verifySignature(
        profile,
        { ...message, headers: Object.fromEntries(new Headers(headers)) },
        createMemoryVerifier([jwk]),
        Date.now(),
      );
    const version32Options = { coverContentDigest: true, binaryEncoding: "rfc8941-base64" };
    expect(await verifyHeaders(REQUEST_PROFILE, sdk.signRequest(message, key, version32Options))).toBe("agent");
    expect(await verifyHeaders(WEBHOOK_PROFILE, sdk.signWebhook(message, key))).toBe("agent");
  });
});
