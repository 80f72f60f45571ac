import { hash, randomUUID, sign } from "node:crypto";
import { readFileSync } from "node:fs";
import { afterAll, expect, it } from "vitest";
import { buildSignatureBase } from "../../../../../mirror/adcp/signatures/signature-base.ts";
import { AGENT_URL } from "../../../../support/mirror/adcp/adcp-registry.ts";
import { startAuthenticator } from "../../../../support/mirror/adcp/authenticator-fixture.ts";
import { serveAgent } from "../../../../support/mirror/adcp/mock-agents.ts";
import { generateKey } from "../../../../support/mirror/adcp/signing.ts";
import { describeWith, findSharedPath } from "../../../../support/prerequisites.ts";
import { startTestNetwork } from "../../../../support/test-network.ts";

const vectors = findSharedPath("adcp/vectors/request-signing/body-integrity-policy.json");
const testNetwork = await startTestNetwork();
afterAll(testNetwork.close);

/** Builds the signature headers that a vector describes. */
function buildSignatureHeaders(vector, key, headers, body) {
  if (vector.signature_header_state === "malformed_pair") return { signature: "sig1=:AAAA:" };
  const digestedBody = vector.digest_matches_body === false ? "another body" : body;
  const digest = { "content-digest": `sha-256=:${hash("sha256", digestedBody, "base64")}:` };
  const components = ["@method", "@target-uri", "@authority", ...Object.keys(headers)];
  if (vector.covers_content_digest) components.push("content-digest");
  const created = Math.floor(Date.now() / 1000);
  const parameters = `("${components.join('" "')}");created=${created};expires=${created + 300};nonce="${randomUUID()}";keyid="${key.id}";alg="ed25519";tag="adcp/request-signing/v1"`;
  const base = buildSignatureBase(
    { method: "POST", url: AGENT_URL, headers: { ...headers, ...digest }, body },
    components,
    parameters,
  );
  const { privateKey } = vector.cryptographic_signature_valid === false ? generateKey(key.id) : key;
  const signature = sign(null, Buffer.from(base), privateKey).toString("base64");
  return { ...digest, "signature-input": `sig1=${parameters}`, signature: `sig1=:${signature}:` };
}

describeWith({ vectors }, "AdCP's body-integrity vectors", () => {
  // The endpoint is 3.2 only, and has no mode that accepts an invalid signature with a warning.
  const cases = JSON.parse(readFileSync(vectors, "utf8")).cases.filter(
    ({ endpoint_profile, expected }) => endpoint_profile === "3.2" && expected.action !== "accept_with_warning",
  );

  it.each(cases)("$id", async ({ expected, ...vector }) => {
    const [{ runAdmin, sendRequest }, agent] = [
      await startAuthenticator(testNetwork),
      serveAgent(testNetwork, "buyer.example"),
    ];
    await runAdmin("admit-agent", agent.url);
    const body = vector.has_body ? JSON.stringify({ adcp_version: vector.request_body_adcp_version }) : "";
    const headers = vector.has_body ? { "content-type": "application/json" } : {};
    if (vector.signature_present) Object.assign(headers, buildSignatureHeaders(vector, agent.key, headers, body));
    if (vector.fallback_auth_valid)
      headers.authorization = `Bearer ${(await runAdmin("add-caller", "fallback")).token}`;

    const { kind, principal, challenge } = await sendRequest(headers, body);
    expect(principal?.subject).toBe({ signature: agent.url, fallback: "fallback" }[expected.authentication_source]);
    // No task requires a signature specifically, so a request without credentials is reported as "missing".
    if (expected.error_code === "request_signature_required") expect(kind).toBe("missing");
    else if (expected.error_code) expect(challenge).toBe(`Signature error="${expected.error_code}"`);
  });
});
