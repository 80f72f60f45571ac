import type { DeferredWish } from "../../intents/deferred-wish.ts";
import type { ChosenResolution, Resolution } from "../../types.ts";
import type { ToolResult } from "../types.ts";
import { joinSentences, NEXT_STEP_BY_ERROR_KIND } from "./next-steps.ts";
import { MAX_HEADER_BYTES, MAX_VALUE_BYTES, truncateFields } from "./size-limit.ts";

export type UnansweredPromptState = "cancelled-by-person" | "cancelled-by-agent" | "expired";

const CANCELLATION_MESSAGES: Record<UnansweredPromptState, string> = {
  "cancelled-by-person": "The prompt was closed without a choice.",
  "cancelled-by-agent": "The agent cancelled this request.",
  expired: "The prompt expired without an answer.",
};

const NEXT_STEP_BY_OUTCOME = {
  "no-match": "Nothing was sent. Tell the person what is on offer, and widen the query only if they agree.",
  refused: "Tell the person. Call again, without the requestId, if they want to choose again.",
  unavailable: NEXT_STEP_BY_ERROR_KIND.unavailable,
};

/** Includes `selectionAdvice`, because some agent apps accept a form and never display it. */
export function createWaitingResult(requestId: string | undefined, selectionAdvice?: string): ToolResult {
  if (requestId === undefined) {
    return {
      outcome: "waiting",
      message: "No answer has arrived yet. The request continues in the background.",
      next: "Call this tool again with the same arguments.",
    };
  }
  return {
    outcome: "waiting",
    requestId,
    message: "Still waiting for the registry, for the person to choose a holder, or for that holder to answer.",
    next: joinSentences(
      "Call this tool again with the same arguments and this requestId.",
      selectionAdvice &&
        `Tell the person that a prompt may be open. If this continues and they see none: ${selectionAdvice}`,
    ),
  };
}

export function createCancelledResult(state: UnansweredPromptState, selectionAdvice?: string): ToolResult {
  return {
    outcome: "cancelled",
    message: `${CANCELLATION_MESSAGES[state]} Nothing was sent.`,
    next: joinSentences(
      "Call again, without the requestId, only if the person wants to.",
      selectionAdvice && `If they saw no prompt: ${selectionAdvice}`,
    ),
  };
}

export function createNotChosenResult(
  resolution: Exclude<Resolution, ChosenResolution>,
  selectionAdvice?: string,
): ToolResult {
  const { outcome, message } = resolution;
  if (outcome !== "cancelled") {
    return truncateFields({ outcome, message, next: NEXT_STEP_BY_OUTCOME[outcome] }, ["message"], MAX_HEADER_BYTES);
  }
  const { promptState = "cancelled-by-person" } = resolution;
  return promptState === "answered" || promptState === "open"
    ? { outcome, message, next: NEXT_STEP_BY_ERROR_KIND.refused }
    : createCancelledResult(promptState, selectionAdvice);
}

export function createDeferredResult({ id, wish }: DeferredWish): ToolResult {
  const result = {
    outcome: "deferred",
    intentCode: id,
    wish,
    message: "The wish is saved until a holder fits it. Nothing was sent.",
    next: "Tell the person. intent_list_matches without a code reports when a holder fits, and they are then asked.",
  };
  return truncateFields(result, ["wish"], MAX_VALUE_BYTES);
}

export function formatRememberedNotice(hosts: string[], forgetAdvice?: string): string {
  const reason = hosts.length > 1 ? "were used because they had chosen them" : "was used because they had chosen it";
  return joinSentences(
    `Tell the person that ${hosts.join(", ")} ${reason} for always. If they want another holder this time, call again with askAgain: true.`,
    forgetAdvice,
  );
}
