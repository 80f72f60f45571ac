import type { Caller } from "../../domain/adcp/caller.ts";
import type { Db } from "../types.ts";

export type AdcpTables = {
  /** An OAuth subject has a row only if an admin command has named it. */
  callers: Caller & { key_sha256: string | null };
  /** The public keys last fetched from an agent or an issuer. `keys` and `revocation_schedule` are JSON. */
  key_sets: {
    purpose: "request" | "webhook" | "token";
    owner: string;
    keys: string;
    read_at: number;
    tried_at: number;
    revocation_schedule: string | null;
  };
  revoked_keys: { agent: string; kid: string };
  nonces: { scope: string; sha256: string; keep_until: number };
  /** `standing` is a serialized `PrincipalConfiguration`, or null before the first sync. */
  principals: { subject: string; id: string; standing: string | null; feed: "granted" | "withheld" };
  /** idempotency_scope: `subject` is part of the primary key. */
  sync_replies: { subject: string; key: string; fingerprint: string; reply: string | null; at: number };
  outbox: {
    id: string;
    subject: string;
    body: string;
    next_body: string | null;
    failures: number;
    due_at: number;
    claim: string | null;
  };
  /** One `DeliveryJob` per destination: `since` is its `notBefore`, and `delivered` its `deliveredSequence`. */
  destination_visits: {
    ref: string;
    subject: string;
    due_at: number;
    since: number;
    delivered: number;
    suspended: 0 | 1;
  };
  delivery_health: {
    subject: string;
    target: string;
    succeeded_at: number | null;
    failed_at: number | null;
    failure: string | null;
  };
};

export const withAdcpTables = (db: Db) => db.withTables<AdcpTables>();
