import { hash } from "node:crypto";
import canonicalize from "canonicalize";
import { HOUR, limits } from "../../../schemas/rules/limits.ts";
import { isObject } from "../../../schemas/rules/shape.ts";
import type { IdempotencyRecord } from "../../db/adcp/idempotency-repository.ts";
import { AdcpTaskError } from "./task-error.ts";

/** Identifies a task and its request, excluding the fields that may differ in a retry. */
export function computeFingerprint(task: string, request: object): string {
  const { idempotency_key: _, context: __, governance_context: ___, ...fields } = request as Record<string, unknown>;
  const pushConfig = fields.push_notification_config;
  if (isObject(pushConfig) && isObject(pushConfig.authentication)) {
    fields.push_notification_config = {
      ...pushConfig,
      authentication: { ...pushConfig.authentication, credentials: undefined },
    };
  }
  try {
    return `${task} ${hash("sha256", String(canonicalize(fields)))}`;
  } catch {
    throw new AdcpTaskError("INVALID_REQUEST", "The request has a number or string that RFC 8785 cannot serialize.");
  }
}

/** The stored reply for a repeated request, or undefined if the key is new. */
export function getReplay(record: IdempotencyRecord | undefined, fingerprint: string, now: number): object | undefined {
  if (!record) return undefined;
  if (record.reply === null || now - record.createdAt > limits.idempotencyTtlMs) {
    const message = `idempotency_key was used over ${limits.idempotencyTtlMs / HOUR} hours ago. Call get_principal to read the current state.`;
    throw new AdcpTaskError("IDEMPOTENCY_EXPIRED", message);
  }
  if (record.fingerprint !== fingerprint) {
    throw new AdcpTaskError("IDEMPOTENCY_CONFLICT", "idempotency_key was used for another request. Use a new key.");
  }
  return { ...JSON.parse(record.reply), replayed: true };
}
