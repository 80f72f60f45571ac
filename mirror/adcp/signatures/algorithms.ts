import { createPublicKey, type JsonWebKey, type KeyObject, sign, verify } from "node:crypto";

/** The algorithms that AdCP allows, each with the JWK members that identify it. */
const ALGORITHMS = [
  { name: "ed25519", hash: null, kty: "OKP", crv: "Ed25519", alg: "EdDSA" },
  { name: "ecdsa-p256-sha256", hash: "sha256", kty: "EC", crv: "P-256", alg: "ES256" },
] as const;

export type Algorithm = (typeof ALGORITHMS)[number];

// RFC 9421 §3.3.4: r and s concatenated, not DER.
const dsaEncoding = "ieee-p1363";

export function findAlgorithmByName(name: string): Algorithm | undefined {
  return ALGORITHMS.find((algorithm) => algorithm.name === name);
}

export function findAlgorithmForKey(jwk: JsonWebKey): Algorithm | undefined {
  return ALGORITHMS.find(({ kty, crv, alg }) => jwk.kty === kty && jwk.crv === crv && (jwk.alg ?? alg) === alg);
}

export function createSignature({ hash }: Algorithm, key: KeyObject, base: string): Buffer {
  return sign(hash, Buffer.from(base), { key, dsaEncoding });
}

/** Also false if `jwk` is malformed. */
export function isSignatureValid({ hash }: Algorithm, jwk: JsonWebKey, base: string, signature: Uint8Array): boolean {
  try {
    const key = createPublicKey({ key: jwk, format: "jwk" });
    return verify(hash, Buffer.from(base), { key, dsaEncoding }, signature);
  } catch {
    return false;
  }
}
