import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { toCanonicalUrl } from "../../../../../mirror/adcp/signatures/canonical-url.ts";
import { parseSignature } from "../../../../../mirror/adcp/signatures/parse-signature.ts";
import { REQUEST_PROFILE, WEBHOOK_PROFILE } from "../../../../../mirror/adcp/signatures/profiles.ts";
import { buildSignatureBase } from "../../../../../mirror/adcp/signatures/signature-base.ts";
import { verifySignature } from "../../../../../mirror/adcp/signatures/verify.ts";
import { createMemoryVerifier } from "../../../../support/mirror/adcp/signing.ts";
import { describeWith, findSharedPath } from "../../../../support/prerequisites.ts";

const vectors = findSharedPath("adcp/vectors");
const readVector = (...path) => JSON.parse(readFileSync(join(vectors, ...path), "utf8"));
const listVectorFiles = (directory) =>
  readdirSync(join(vectors, directory), { recursive: true }).filter((file) =>
    /(positive|negative).+\.json$/.test(file),
  );

/** Most request vectors are for AdCP 3.1, which used base64url and made the digest optional. */
function getRequestProfile({ signing_profile_version, verifier_capability }) {
  if (signing_profile_version === "3.2") return REQUEST_PROFILE;
  const needsDigest = verifier_capability.covers_content_digest === "required";
  const components = REQUEST_PROFILE.components.filter((name) => needsDigest || name !== "content-digest");
  return { ...REQUEST_PROFILE, components, signatureEncoding: "base64url", digestEncodings: ["base64", "base64url"] };
}

function createVectorVerifier(directory, { jwks_ref, jwks_override, test_harness_state: state = {} }) {
  const keys = jwks_override
    ? (jwks_override.keys ?? Object.values(jwks_override))
    : readVector(directory, "keys.json").keys.filter(({ kid }) => jwks_ref.includes(kid));
  const revoked = state.revoked_kids ?? state.revocation_list;
  return createMemoryVerifier(keys, {
    status: revoked ? "revoked" : state.revocation_list_stale_seconds ? "stale" : "active",
    isFull: Boolean(state.replay_cache_per_keyid_cap_hit ?? state.per_keyid_cap_filled_for),
    consumedNonces: state.replay_cache_entries?.map(({ nonce }) => nonce),
  });
}

async function runVector(directory, file, getProfile) {
  const vector = readVector(directory, file);
  const profile = getProfile(vector);
  const message = { body: "", ...vector.request, headers: Object.fromEntries(new Headers(vector.request.headers)) };
  const outcome = await verifySignature(
    profile,
    message,
    createVectorVerifier(directory, vector),
    vector.reference_now * 1000,
  ).catch((error) => error.code ?? error);
  expect(outcome).toBe(vector.expected_outcome.error_code ?? "agent");
  if (!vector.expected_outcome.success || !vector.expected_signature_base) return;
  const { components, parameters } = parseSignature(profile, message);
  expect(buildSignatureBase(message, components, parameters)).toBe(vector.expected_signature_base);
}

describeWith({ vectors }, "AdCP's signing vectors", () => {
  // The excluded vector is for a verifier that forbids the digest, which AdCP 3.2 no longer allows.
  const requests = listVectorFiles("request-signing").filter((file) => !file.includes("digest-covered-when-forbidden"));

  it.each(requests)("request %s", (file) => runVector("request-signing", file, getRequestProfile));

  it.each(listVectorFiles("webhook-signing"))("webhook %s", (file) =>
    runVector("webhook-signing", file, () => WEBHOOK_PROFILE),
  );

  it.each(readVector("request-signing/canonicalization.json").cases)("canonical URL $name", (vector) => {
    const url = toCanonicalUrl(vector.input_url);
    expect(url).toBe(vector.expected_target_uri);
    if (vector.reject) return;
    const message = { method: "GET", url: vector.input_url, headers: {}, body: "" };
    expect(buildSignatureBase(message, ["@authority"], "")).toContain(`"@authority": ${vector.expected_authority}\n`);
  });
});
