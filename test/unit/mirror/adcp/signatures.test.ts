import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { toCanonicalUrl } from "../../../../mirror/adcp/signatures/canonical-url.ts";
import { parseSignature } from "../../../../mirror/adcp/signatures/parse-signature.ts";
import { REQUEST_PROFILE, WEBHOOK_PROFILE } from "../../../../mirror/adcp/signatures/profiles.ts";
import { signRequest, signWebhook } from "../../../../mirror/adcp/signatures/sign.ts";
import { SignatureError } from "../../../../mirror/adcp/signatures/signature-error.ts";
import { verifySignature } from "../../../../mirror/adcp/signatures/verify.ts";
import { createMemoryVerifier, generateKey } from "../../../support/mirror/adcp/signing.ts";

const NOW = Date.UTC(2027, 0, 4);
const key = generateKey("one");
const unsignedMessage = {
  method: "POST",
  url: "https://a.example/mcp",
  headers: { "content-type": "application/json" },
  body: "{}",
};
const withHeaders = (message, headers) => ({ ...message, headers: { ...message.headers, ...headers } });
const signMessage = (message = unsignedMessage, signingKey = key) =>
  withHeaders(message, signRequest(message, signingKey, NOW));
const verifyMessage = (
  message,
  { verifier = createMemoryVerifier([key.jwk]), now = NOW, profile = REQUEST_PROFILE } = {},
) =>
  verifySignature(profile, message, verifier, now).catch((error) =>
    error instanceof SignatureError ? error.code : error,
  );

describe("RFC 9421 signatures", () => {
  it.each(["Ed25519", "P-256"])("verifies its own %s signatures for any URL, kid and body", async (curve) => {
    const keyPair = generateKey("", curve);
    const urls = fc.webUrl({ withQueryParameters: true, withFragments: true });
    await fc.assert(
      fc.asyncProperty(urls, fc.string(), fc.uint8Array(), async (url, id, body) => {
        fc.pre(URL.canParse(url));
        const message = signMessage({ ...unsignedMessage, url, body }, { ...keyPair, id });
        expect(await verifyMessage(message, { verifier: createMemoryVerifier([{ ...keyPair.jwk, kid: id }]) })).toBe(
          "agent",
        );
      }),
    );
  });

  it("encodes a request in base64 and a webhook in base64url, and rejects the other profile's tag", async () => {
    const webhook = withHeaders(unsignedMessage, signWebhook(unsignedMessage, key, NOW));
    expect(signMessage().headers.signature).toMatch(/^sig1=:[A-Za-z0-9+/]{86}==:$/);
    expect(webhook.headers.signature).toMatch(/^sig1=:[\w-]{86}:$/);
    expect(await verifyMessage(webhook, { profile: WEBHOOK_PROFILE })).toBe("agent");
    const base64urlProfile = { ...REQUEST_PROFILE, signatureEncoding: "base64url" };
    expect(await verifyMessage(webhook, { profile: base64urlProfile })).toBe("request_signature_tag_invalid");
  });

  it("parses a webhook's digest in base64 or base64url", () => {
    const headers = signWebhook(unsignedMessage, key, NOW);
    const { digest } = parseSignature(WEBHOOK_PROFILE, { ...unsignedMessage, headers });
    headers["content-digest"] = `sha-256=:${digest.toString("base64url")}:`;
    expect(parseSignature(WEBHOOK_PROFILE, { ...unsignedMessage, headers }).digest).toEqual(digest);
  });

  it.each([
    [-60, "agent"],
    [-61, "request_signature_window_invalid"],
    [360, "agent"],
    [361, "request_signature_window_invalid"],
  ])("allows 60 s of skew around 300 s: %i s after signing", async (seconds, expected) => {
    expect(await verifyMessage(signMessage(), { now: NOW + seconds * 1000 })).toBe(expected);
  });

  it("consumes a nonce only if the signature and the digest are valid", async () => {
    const [message, verifier] = [signMessage(), createMemoryVerifier([key.jwk])];
    expect(await verifyMessage({ ...message, body: "[]" }, { verifier })).toBe("request_signature_digest_mismatch");
    expect(await verifyMessage({ ...message, url: "https://b.example/mcp" }, { verifier })).toBe(
      "request_signature_invalid",
    );
    expect(await verifyMessage(message, { verifier })).toBe("agent");
    expect(await verifyMessage(message, { verifier })).toBe("request_signature_replayed");
  });

  it.each([
    ["ignores another agent's key with the same kid", "active", generateKey("one").jwk, "active", "signer"],
    [
      "rejects a revoked key whose kid is active for another agent",
      "revoked",
      generateKey("one").jwk,
      "active",
      "request_signature_key_revoked",
    ],
    ["rejects a key that two agents publish", "active", key.jwk, "active", "request_signature_key_unknown"],
    [
      "rejects a shared key that one of the two agents has revoked",
      "revoked",
      key.jwk,
      "active",
      "request_signature_key_unknown",
    ],
  ])("signed_agent_identity: %s", async (_name, status, jwk, otherStatus, expected) => {
    const keys = [
      { agent: "other", jwk, status: otherStatus },
      { agent: "signer", jwk: key.jwk, status },
    ];
    expect(
      await verifyMessage(signMessage(), { verifier: { ...createMemoryVerifier([]), findKeys: async () => keys } }),
    ).toBe(expected);
  });

  it("canonicalizes a URL idempotently", () => {
    fc.assert(
      fc.property(fc.webUrl({ withQueryParameters: true, authoritySettings: { withPort: true } }), (url) => {
        const canonical = toCanonicalUrl(url);
        fc.pre(canonical !== undefined);
        expect(toCanonicalUrl(canonical)).toBe(canonical);
      }),
    );
  });
});

describe("parseSignature", () => {
  const headerNames = fc.constantFrom("signature", "signature-input", "content-digest", "content-type");
  const fragments = fc.oneof(
    fc.string({ unit: "binary", maxLength: 4 }),
    fc.constantFrom(
      ...'",;=():\\ ',
      "sig1=",
      ";tag=?1",
      ";created=1.5",
      ";x=@1",
      ';x=%"a"',
      '"__proto__" ',
      '"@path" ',
    ),
  );

  it("rejects any corruption of a header that changes the signed content", async () => {
    const message = signMessage();
    await fc.assert(
      fc.asyncProperty(headerNames, fc.nat(250), fc.nat(6), fragments, async (name, offset, deleteCount, fragment) => {
        const text = message.headers[name];
        const index = offset % (text.length + 1);
        const corruptedMessage = withHeaders(message, {
          [name]: text.slice(0, index) + fragment + text.slice(index + deleteCount),
        });
        const result = await verifyMessage(corruptedMessage);
        if (result === "agent")
          expect(parseSignature(REQUEST_PROFILE, corruptedMessage)).toEqual(parseSignature(REQUEST_PROFILE, message));
        else expect(result).toMatch(/^request_signature_\w+$/);
      }),
      { numRuns: 3000 },
    );
  });

  it("rejects arbitrary headers with an AdCP error code", async () => {
    const text = fc.array(fragments, { maxLength: 30 }).map((parts) => parts.join(""));
    await fc.assert(
      fc.asyncProperty(fc.dictionary(headerNames, text), async (headers) => {
        expect(await verifyMessage({ ...unsignedMessage, headers })).toMatch(/^request_signature_\w+$/);
      }),
    );
  });
});

it.each([
  ["1", "request_signature_header_malformed"],
  ["A".repeat(21), "request_signature_header_malformed"],
  ["A".repeat(22), "request_signature_invalid"],
])("requires a nonce of 16 bytes before it verifies the signature: %s", async (nonce, expected) => {
  const message = signMessage();
  const input = message.headers["signature-input"].replace(/nonce="[^"]+"/, `nonce="${nonce}"`);
  expect(await verifyMessage(withHeaders(message, { "signature-input": input }))).toBe(expected);
});

it.each([
  ['{"a":1,"a":2}', "request_body_malformed"],
  ['{"a":1,"\\u0061" :2}', "request_body_malformed"],
  ['[{"b":{"a":{},"a":2}}]', "request_body_malformed"],
  ['{"a":{"a":1},"b":[{"a":1},{"a":"a"}],"c":"\\"c\\":}"}', "agent"],
])("rejects a signed body only if one object repeats a key: %s", async (body, expected) => {
  expect(await verifyMessage(signMessage({ ...unsignedMessage, body }))).toBe(expected);
});
