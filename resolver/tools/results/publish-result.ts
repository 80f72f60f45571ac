import { isOpen } from "../../intents/record.ts";
import { Refusal } from "../../intents/refusal.ts";
import type { SentIntentRecord } from "../../intents/types.ts";
import type { ToolResult } from "../types.ts";
import { createErrorResult } from "./error-results.ts";
import { getNextStepForStatus, joinSentences, NEXT_STEP_FOR_NOT_FOUND } from "./next-steps.ts";
import { createWaitingResult } from "./selection-results.ts";
import { MAX_VALUE_BYTES, truncateFields } from "./size-limit.ts";

/** The result of a publish, derived only from the state of its record. */
export function createPublishResult(sent: SentIntentRecord, requestId: string): ToolResult {
  const { holder, wish, repeated } = sent;
  const fields = getStateFields(sent, requestId);
  const { outcome, intentCode, consentUrl } = fields;
  const deliveries = [{ host: holder.host, outcome, intentCode, consentUrl }];
  return truncateFields({ ...fields, holder, wish, repeated, deliveries }, ["wish"], MAX_VALUE_BYTES);
}

function getStateFields(sent: SentIntentRecord, requestId: string): ToolResult {
  const { host } = sent.holder;
  switch (sent.state) {
    case "published":
      return getPublishedFields(sent);
    case "sending":
      return {
        ...createWaitingResult(requestId),
        message: `The wish is being sent to ${host}, which has not answered yet.`,
      };
    case "failed": {
      const delivery = sent.sent
        ? `${host} received the wish and did not accept it.`
        : `${host} does not have the wish.`;
      return createErrorResult(new Refusal(sent.code, joinSentences(sent.reason, delivery), sent.holderSays));
    }
    case "unknown":
      return createUnknownResult(host, sent.deleted);
  }
}

export function createUnknownResult(host: string, isDeleted = false): ToolResult {
  return {
    outcome: "unknown",
    message: joinSentences(
      isDeleted
        ? `The outcome is unknown: this wish was sent to ${host}, and its record has been deleted.`
        : `The outcome is unknown: ${host} may have received the wish, but no usable answer is saved.`,
      "For 24 hours it is sent there again only if the person confirms a resend in the prompt.",
    ),
    next: "Tell the person, and don't reword the wish to send it again. Without their consent at the holder it never becomes active.",
  };
}

function getPublishedFields(sent: Extract<SentIntentRecord, { state: "published" }>): ToolResult {
  const { intentCode, consentUrl, status, statusCheckedAt, leftOut, stale, notSaved, notFound } = sent;
  const nextStepForStatus = stale
    ? joinSentences(
        "Tell the person that status may be out of date.",
        status === "awaiting_consent" && getNextStepForStatus(sent),
      )
    : getNextStepForStatus(sent);
  return {
    outcome: "published",
    intentCode,
    ...(consentUrl && { consentUrl }),
    ...(notFound ? { found: false } : { status }),
    message: joinSentences(describePublished(sent), notSaved && `The record is not saved yet: ${notSaved}`),
    next: joinSentences(
      notFound ? NEXT_STEP_FOR_NOT_FOUND : nextStepForStatus,
      notSaved && "Also give the person intentCode, because it may be missing from intent_list_intents later.",
    ),
    ...(sent.repeated && { statusCheckedAt }),
    ...(stale && { stale }),
    ...(notSaved && { notSaved }),
    ...(leftOut.length > 0 && { leftOut }),
  };
}

function describePublished(sent: Extract<SentIntentRecord, { state: "published" }>): string {
  const { holder, repeated, stale, statusCheckedAt } = sent;
  if (stale) {
    return `This wish was sent to ${holder.host} before, so it was not sent again. The holder did not confirm its status, which dates from ${statusCheckedAt}.`;
  }
  if (!isOpen(sent)) return `This wish was sent to ${holder.host}, and is no longer open there.`;
  return repeated ? `${holder.host} already has this wish, so it was not sent again.` : `${holder.host} has the wish.`;
}
