import { randomUUID } from "node:crypto";
import { IstoError } from "../../schemas/rules/errors.ts";
import { getProcessIdentity } from "../storage/process-identity.ts";
import { getWishDigest } from "./deduplication.ts";
import type { PersonRecords } from "./intent-database.ts";
import { formatRecordId } from "./intent-tables.ts";
import type { AttemptDraft, FailedState, HistoryEntry, IntentRecord } from "./record.ts";
import { decideSend, filterByDestination, type SendDecision } from "./state-machine.ts";

const MAX_INHERITED_REQUEST_ID_COUNT = 20;

export interface ClaimContext {
  records: PersonRecords;
  clock(): number;
}

/** `decideSend`, with the person's confirmation of a resend applied. */
export async function decideWithConfirmation(
  { records, clock }: ClaimContext,
  history: HistoryEntry[],
  draft: AttemptDraft,
): Promise<SendDecision> {
  const decision = decideSend(history, draft, clock());
  const isConfirmed =
    decision.action === "confirm-resend" && (await records.confirmations.has(`resend ${decision.record.id}`));
  return isConfirmed ? { action: "send" } : decision;
}

/**
 * Stores a new attempt in the state `sending`, or as `failure`, in place of the failed attempts at the same holder.
 * Resolves to undefined if a previous attempt prevents it. Of concurrent callers, at most one gets a `sending` record.
 */
export async function claimAttempt(
  context: ClaimContext,
  draft: AttemptDraft,
  failure?: FailedState,
): Promise<IntentRecord | undefined> {
  const { intents } = context.records;
  const wishDigest = getWishDigest(draft.wish);
  let conflictingId: string | undefined;
  for (;;) {
    const history = await intents.history.read(draft.wish);
    if ((await decideWithConfirmation(context, history, draft)).action !== "send") return undefined;
    const failedAttempts = filterByDestination(history, draft).filter((entry) => entry.state === "failed");
    const inheritedIds = failedAttempts.flatMap(({ requestIds }) => requestIds).slice(-MAX_INHERITED_REQUEST_ID_COUNT);
    // A retry of a failed replacement still replaces the previous wish.
    const replaces = failedAttempts.flatMap((failedAttempt) => failedAttempt.replaces ?? []);
    const attempt = {
      ...draft,
      ...(replaces.length > 0 && { replaces }),
      id: formatRecordId(wishDigest, history.filter(({ id }) => id.startsWith(wishDigest)).length + 1),
      createdAt: new Date(context.clock()).toISOString(),
      requestIds: [...new Set([...inheritedIds, ...draft.requestIds])],
    };
    // A failure blocks nothing, so it can overwrite another one without an exclusive create.
    if (failure && failedAttempts[0]) {
      const record = { ...attempt, ...failure, id: failedAttempts[0].id };
      await intents.save(record);
      return record;
    }
    if (attempt.id === conflictingId) {
      throw new IstoError("input", "store.create reported an existing record that store.get does not return.");
    }
    const owner = { ...getProcessIdentity(), token: randomUUID() };
    const record: IntentRecord = { ...attempt, ...(failure ?? { state: "sending", owner }) };
    const isClaimStored = async (): Promise<boolean> => hasToken(await intents.get(record.id), owner.token);
    const releaseClaim = async (): Promise<void> => {
      if (await isClaimStored()) await intents.delete(record.id, { wasSent: false });
    };
    try {
      // A database client that retries an applied insert reports a conflict with its own row.
      const isCreated = (await intents.create(record)) || (await isClaimStored());
      if (!isCreated) conflictingId = record.id;
      else if (failure) return record;
      else if (await isSoleClaim(context, record, owner.token)) {
        for (const { id } of failedAttempts) await intents.delete(id);
        return record;
      } else await releaseClaim();
    } catch (error) {
      // A rejected create may have been applied. If the release fails too, the claim expires as `unknown`.
      await releaseClaim().catch(() => {});
      throw error;
    }
  }
}

/** Reads the history again, because a sweep or a manual deletion may have hidden a part of it from the first read. */
async function isSoleClaim(context: ClaimContext, record: IntentRecord, token: string): Promise<boolean> {
  const history = await context.records.intents.history.read(record.wish);
  const otherEntries = history.filter((entry) => !hasToken(entry, token));
  if (otherEntries.length === history.length) return false;
  return (await decideWithConfirmation(context, otherEntries, record)).action === "send";
}

function hasToken(entry: HistoryEntry | undefined, token: string): boolean {
  return entry?.state === "sending" && entry.owner?.token === token;
}
