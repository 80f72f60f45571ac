import type { FastifyRequest } from "fastify";
import { type KeySet, listAgentsWithRevokedKey } from "../../db/adcp/key-set-repository.ts";
import { consumeNonce, hasNonceCapacity } from "../../db/adcp/nonce-repository.ts";
import type { Db } from "../../db/types.ts";
import type { SignatureProfile } from "../signatures/profiles.ts";
import type { HttpMessage } from "../signatures/signature-base.ts";
import { SignatureError, type SignatureErrorReason } from "../signatures/signature-error.ts";
import { type PublishedKey, type VerifierDependencies, verifySignature } from "../signatures/verify.ts";
import { isKeySetFresh, type Keyring } from "./keyring.ts";

// The errors that a new key causes while a cached key, of any agent, has the same kid.
const KID_COLLISION_REASONS: SignatureErrorReason[] = [
  "signature_invalid",
  "signature_key_purpose_invalid",
  "signature_key_revoked",
];

export interface SignerDependencies {
  db: Db;
  keyring: Keyring;
  now(): number;
}

/** Uses `publicUrl` and never the Host header, so that a signature for another site fails. */
export function toHttpMessage(publicUrl: string, { method, url, headers, body }: FastifyRequest): HttpMessage {
  const query = /\?.*/.exec(url)?.[0] ?? "";
  return { method, url: publicUrl + query, headers, body: body instanceof Uint8Array ? body : "" };
}

/** Resolves to the keyring's agent that signed `message`, or rejects with a `SignatureError`. */
export async function identifySigner(
  dependencies: SignerDependencies,
  profile: SignatureProfile,
  message: HttpMessage,
): Promise<string> {
  const { db, keyring, now } = dependencies;
  const getNonceScope = (agent: string): string => `${profile.name} ${agent}`;
  let triedKeys: PublishedKey[] = [];
  const verifier: VerifierDependencies = {
    async findKeys(keyid) {
      const keySets = await keyring.findKeySets(
        ({ kid, x }) => kid === keyid && !triedKeys.some(({ jwk }) => jwk.x === x),
      );
      triedKeys = await listPublishedKeys(dependencies, keySets, keyid);
      return triedKeys;
    },
    hasNonceCapacity: (agent) => hasNonceCapacity(db, getNonceScope(agent)),
    consumeNonce: (agent, nonce, expiresAt) => consumeNonce(db, getNonceScope(agent), nonce, expiresAt),
  };
  try {
    return await verifySignature(profile, message, verifier, now());
  } catch (error) {
    if (!(error instanceof SignatureError && KID_COLLISION_REASONS.includes(error.reason))) throw error;
    return verifySignature(profile, message, verifier, now());
  }
}

async function listPublishedKeys(
  { db, now }: SignerDependencies,
  keySets: KeySet[],
  keyid: string,
): Promise<PublishedKey[]> {
  const revokingAgents = await listAgentsWithRevokedKey(db, keyid);
  return keySets.flatMap((keySet) => {
    const jwk = keySet.keys.find(({ kid }) => kid === keyid);
    if (!jwk) return [];
    const freshness = isKeySetFresh(keySet, now()) ? "active" : "stale";
    return { agent: keySet.owner, jwk, status: revokingAgents.includes(keySet.owner) ? "revoked" : freshness };
  });
}
