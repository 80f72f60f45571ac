import { setTimeout as sleep } from "node:timers/promises";
import type { Query } from "../../discovery/registry/query.ts";
import type { Holder } from "../../discovery/registry/result.ts";
import { isCurrentProcess } from "../storage/process-identity.ts";
import type { Wish } from "../wish/wish.ts";
import { claimAttempt, decideWithConfirmation } from "./claim-attempt.ts";
import { createDraft, getWishDigest } from "./deduplication.ts";
import {
  type PreparedToolCall,
  PUBLISH_TOOL,
  prepareToolCall,
  type ToolCallDependencies,
} from "./prepare-tool-call.ts";
import { classifyPublishError, parsePublishResult, toFailure } from "./publish-outcome.ts";
import { fetchStatus, type QueryContext } from "./query-intent.ts";
import { type AttemptDraft, type AttemptOutcome, type IntentRecord, isOpen, type PublishedRecord } from "./record.ts";
import { isWishRejection, Refusal } from "./refusal.ts";
import { applyOutcome, SEND_LEASE_MS, type SendDecision } from "./state-machine.ts";
import { toRefusal } from "./to-refusal.ts";
import type { SentIntentRecord } from "./types.ts";

const JOIN_POLL_INTERVAL_MS = 100;

export interface PublishContext extends ToolCallDependencies, QueryContext {
  /** Aborted by `close()`. It ends the wait for another process's send, and never a send. */
  closeSignal: AbortSignal;
  requestId?: string;
}

/** Publishes a parsed wish at most once while it is open, whatever other processes do and wherever this one is killed. */
export async function publishWish(
  context: PublishContext,
  holder: Holder,
  query: Query,
  wish: Wish,
): Promise<SentIntentRecord> {
  const { records, requestId, signal } = context;
  const wishDigest = getWishDigest(wish);
  const draft = createDraft(holder, query, wish, requestId);

  // A step returns undefined if the history has changed, and the decision is then made again.
  for (;;) {
    signal?.throwIfAborted();
    const decision = await decideWithConfirmation(context, await records.intents.history.read(wish), draft);
    if (requestId) {
      const indexWrite = records.requests.add(requestId, wishDigest);
      // A repeat sends nothing, so a full disk must not hide the code of the open wish.
      await (decision.action === "send" ? indexWrite : indexWrite.catch(() => {}));
    }
    const result =
      decision.action === "send"
        ? await sendAttempt(context, draft, holder, query)
        : await repeatAttempt(context, decision);
    if (result?.state === "failed" && isWishRejection(result.code)) {
      await context.suspendPreference(holder, query, { person: records.person });
    }
    if (result) return result;
  }
}

async function sendAttempt(
  context: PublishContext,
  draft: AttemptDraft,
  holder: Holder,
  query: Query,
): Promise<SentIntentRecord | undefined> {
  const { records, connections, signal } = context;
  let call: PreparedToolCall;
  try {
    call = await prepareToolCall(context, { toolName: PUBLISH_TOOL, holder, query, wish: draft.wish, signal });
  } catch (error) {
    const failedRecord = await claimAttempt(
      context,
      draft,
      toFailure(toRefusal(error, holder.host, signal), { sent: false }),
    );
    return failedRecord && { ...failedRecord, repeated: false };
  }
  try {
    const attempt = await claimAttempt(context, draft);
    if (!attempt) return undefined;
    if (signal?.aborted) await records.intents.delete(attempt.id, { wasSent: false });
    signal?.throwIfAborted();
    const record = applyOutcome(attempt, await callPublishTool(context, attempt, call));
    const notSaved = await records.intents.save(record);
    return { ...record, repeated: false, ...(notSaved && { notSaved }) };
  } finally {
    connections.release(call.connection);
  }
}

/** Never rejects and ignores the caller's signal: once the request is sent, an abort could only lose the code. */
async function callPublishTool(
  { records, clock }: PublishContext,
  attempt: IntentRecord,
  call: PreparedToolCall,
): Promise<AttemptOutcome> {
  const { host } = attempt.holder;
  const reply = await call.connection
    .callTool(PUBLISH_TOOL, call.arguments)
    .then((result) => parsePublishResult(host, result))
    .catch((error) => classifyPublishError(host, error));
  if (reply.state !== "published") return reply;
  const intentCode = await records.intents.reserveCode(attempt, String(reply.holderCode));
  return { ...reply, intentCode, statusCheckedAt: new Date(clock()).toISOString(), leftOut: call.leftOut };
}

/** Answers with a previous attempt. Resolves to undefined if that attempt is no longer open, or was deleted. */
async function repeatAttempt(
  context: PublishContext,
  decision: Exclude<SendDecision, { action: "send" }>,
): Promise<SentIntentRecord | undefined> {
  let result: SentIntentRecord | undefined = { ...decision.record, repeated: true };
  if (decision.action === "join") result = await joinSend(context, decision.record);
  else if (decision.action === "confirm-resend" && decision.isDeleted) result.deleted = true;
  else if (decision.action === "repeat" && decision.isStale) result = await refreshStatus(context, decision.record);

  const { records, requestId } = context;
  if (result && requestId) {
    // Only its owner writes a record that is `sending`: another write could overwrite the code.
    await records.intents.update(result.id, (record) =>
      record.state === "sending" || record.requestIds.includes(requestId)
        ? record
        : { ...record, requestIds: [...record.requestIds, requestId] },
    );
  }
  return result;
}

async function joinSend(
  { records, signal, closeSignal }: PublishContext,
  inFlight: IntentRecord,
): Promise<SentIntentRecord | undefined> {
  let record: IntentRecord | undefined = inFlight;
  for (let waitedMs = 0; record?.state === "sending"; waitedMs += JOIN_POLL_INTERVAL_MS) {
    if (closeSignal.aborted && !(record.owner && isCurrentProcess(record.owner))) break;
    // The lease expires by the injected clock, which may be stopped.
    if (waitedMs > SEND_LEASE_MS) return { ...applyOutcome(record, { state: "unknown" }), repeated: true };
    await sleep(JOIN_POLL_INTERVAL_MS);
    signal?.throwIfAborted();
    record = await records.intents.get(inFlight.id);
  }
  return record && { ...record, repeated: true };
}

async function refreshStatus(
  context: PublishContext,
  published: PublishedRecord,
): Promise<SentIntentRecord | undefined> {
  try {
    await fetchStatus(context, published);
  } catch (error) {
    if (error instanceof Refusal) return { ...published, repeated: true, stale: true };
    throw error;
  }
  const record = await context.records.intents.get(published.id);
  return record && isOpen(record) ? { ...record, repeated: true } : undefined;
}
