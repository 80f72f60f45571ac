import { HOUR, limits, MB, MINUTE, SECOND } from "../../../schemas/rules/limits.ts";
import { countRepliesSince, type IdempotencyRecord, saveReply } from "../../db/adcp/idempotency-repository.ts";
import { getDailyCount, incrementDailyCount } from "../../db/daily-counter-repository.ts";
import type { Db } from "../../db/types.ts";
import { AdcpTaskError } from "../rules/task-error.ts";

/** Failed challenges count too, so that a caller cannot use the registry to flood a third party. */
export async function consumeChallengeQuota(db: Db, subject: string, now: number): Promise<void> {
  if (await incrementDailyCount(db, `challenges for ${subject}`, limits.challengingSyncsPerDay, now)) return;
  throw createRateLimitError(`${limits.challengingSyncsPerDay} syncs with a challenge per day (UTC)`, HOUR);
}

/** A replayable reply is never evicted, so a caller at its limit is rejected instead. */
export async function requireReplyCapacity(db: Db, subject: string, now: number): Promise<void> {
  if ((await countRepliesSince(db, subject, now - MINUTE)) >= limits.idempotencyKeysPerMinute) {
    throw createRateLimitError(`${limits.idempotencyKeysPerMinute} syncs per minute`, MINUTE);
  }
  if ((await getDailyCount(db, getByteCounterName(subject), now)) >= limits.replyBytesPerDay) {
    throw createRateLimitError(`${limits.replyBytesPerDay / MB} MB of stored sync replies per day (UTC)`, HOUR);
  }
}

/** Call after `requireReplyCapacity`, in the same transaction. */
export async function saveAndCountReply(
  db: Db,
  subject: string,
  key: string,
  record: IdempotencyRecord,
): Promise<void> {
  await saveReply(db, subject, key, record);
  const byteCount = Buffer.byteLength(subject + key + record.fingerprint + record.reply);
  await incrementDailyCount(db, getByteCounterName(subject), limits.replyBytesPerDay, record.createdAt, byteCount);
}

function getByteCounterName(subject: string): string {
  return `reply bytes of ${subject}`;
}

function createRateLimitError(limit: string, retryAfterMs: number): AdcpTaskError {
  return new AdcpTaskError("RATE_LIMITED", `The limit for one caller is ${limit}.`, {
    retry_after: retryAfterMs / SECOND,
  });
}
