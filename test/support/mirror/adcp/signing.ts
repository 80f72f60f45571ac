import { generateKeyPairSync } from "node:crypto";
import { WEBHOOK_PROFILE } from "../../../../mirror/adcp/signatures/profiles.ts";
import { verifySignature } from "../../../../mirror/adcp/signatures/verify.ts";

/** In-memory `VerifierDependencies` for one agent that publishes `keys`. */
export function createMemoryVerifier(keys, { status = "active", isFull = false, consumedNonces = [] } = {}) {
  const nonces = new Set(consumedNonces);
  return {
    nonces,
    findKeys: async (keyid) => keys.filter(({ kid }) => kid === keyid).map((jwk) => ({ agent: "agent", jwk, status })),
    hasNonceCapacity: async () => !isFull,
    consumeNonce: async (_agent, nonce) => !nonces.has(nonce) && Boolean(nonces.add(nonce)),
  };
}

/** Rejects unless a key of `jwks` signed `request` as a webhook. */
export async function verifyWebhook(request, jwks, now) {
  await verifySignature(WEBHOOK_PROFILE, { ...request, method: "POST" }, createMemoryVerifier(jwks.keys), now);
}

/** A private key, with its public `jwk`. */
export function generateKey(id, curve = "Ed25519") {
  const { privateKey, publicKey } =
    curve === "Ed25519" ? generateKeyPairSync("ed25519") : generateKeyPairSync("ec", { namedCurve: curve });
  const purpose = { use: "sig", key_ops: ["verify"], adcp_use: "request-signing" };
  return { id, privateKey, jwk: { ...publicKey.export({ format: "jwk" }), kid: id, ...purpose } };
}
