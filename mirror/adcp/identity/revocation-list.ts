import type { JsonWebKey } from "node:crypto";
import { decodeProtectedHeader, type FlattenedJWSInput, FlattenedSign, flattenedVerify, type JWK } from "jose";
import { decodeText } from "../../../schemas/rules/json.ts";
import { MINUTE } from "../../../schemas/rules/limits.ts";
import { isObject } from "../../../schemas/rules/shape.ts";
import { tryParseJson } from "../../../util/try-parse-json.ts";
import type { RevocationSchedule } from "../../db/adcp/key-set-repository.ts";
import type { PrivateKey } from "../signatures/sign.ts";

const LIST_TYPE = "adcp-gov-revocation+jws";
const PUBLISH_INTERVAL_MS = 5 * MINUTE;
// AdCP's bounds for the polling interval, and its grace period as a multiple of that interval.
const MIN_POLL_INTERVAL_MS = MINUTE;
const MAX_POLL_INTERVAL_MS = 15 * MINUTE;
const GRACE_INTERVAL_COUNT = 4;

export interface RevocationList {
  revokedKids: unknown[];
  schedule: RevocationSchedule;
}

/** Returns the list in the JWS general JSON serialization. */
export async function signRevocationList(
  { issuer, revokedKids }: { issuer: string; revokedKids: string[] },
  { id, privateKey }: PrivateKey,
  now: number,
): Promise<object> {
  const list = {
    version: 1,
    issuer,
    updated: new Date(now).toISOString(),
    next_update: new Date(now + PUBLISH_INTERVAL_MS).toISOString(),
    revoked_jtis: [],
    revoked_kids: revokedKids,
  };
  const { payload, ...signature } = await new FlattenedSign(Buffer.from(JSON.stringify(list)))
    .setProtectedHeader({ alg: "EdDSA", kid: id, typ: LIST_TYPE })
    .sign(privateKey);
  return { payload, signatures: [signature] };
}

/** Rejects unless `text` is a revocation list for `origin`, signed by the key that `findKey` returns. */
export async function verifyRevocationList(
  text: string,
  { origin, findKey }: { origin: string; findKey(kid: unknown): Promise<JsonWebKey | undefined> },
  now: number,
): Promise<RevocationList> {
  const jws = toFlattenedJws(text);
  const { kid, typ } = decodeProtectedHeader(jws);
  if (typ !== LIST_TYPE) throw new Error(`its typ is not ${LIST_TYPE}`);
  const key = await findKey(kid);
  if (!key) throw new Error("its kid is in no JWKS that brand.json names");
  const { payload } = await flattenedVerify(jws, key as JWK, { algorithms: ["EdDSA", "ES256"] });
  const list = tryParseJson(decodeText(payload));
  if (!isObject(list) || !Array.isArray(list.revoked_kids)) throw new Error("it has no revoked_kids array");
  if (URL.parse(String(list.issuer))?.origin !== origin) throw new Error(`its issuer is not ${origin}`);
  const nextUpdateAt = Date.parse(String(list.next_update));
  const declaredIntervalMs = nextUpdateAt - Date.parse(String(list.updated));
  if (!(declaredIntervalMs > 0)) throw new Error("its next_update is not later than its updated");
  const intervalMs = Math.min(Math.max(declaredIntervalMs, MIN_POLL_INTERVAL_MS), MAX_POLL_INTERVAL_MS);
  const expiresAt = Math.min(nextUpdateAt, now + intervalMs);
  const schedule = {
    nextUpdateAt: Math.max(expiresAt, now + MIN_POLL_INTERVAL_MS),
    staleAt: expiresAt + GRACE_INTERVAL_COUNT * intervalMs,
  };
  return { revokedKids: list.revoked_kids, schedule };
}

/** Signers use all three JWS serializations: compact, flattened and general. */
function toFlattenedJws(text: string): FlattenedJWSInput {
  const json = tryParseJson(text);
  if (isObject(json)) return { ...json, ...(Array.isArray(json.signatures) && json.signatures[0]) };
  const [header, payload = "", signature = ""] = text.trim().split(".");
  return { protected: header, payload, signature };
}
