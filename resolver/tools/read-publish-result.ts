import { setTimeout as sleep } from "node:timers/promises";
import { SECOND } from "../../schemas/rules/limits.ts";
import type { PromptState } from "../selection/prompt.ts";
import type { Resolver } from "../types.ts";
import { createDeliveriesResult, isResultCurrent } from "./results/deliveries-result.ts";
import type { CallContext, ToolResult } from "./types.ts";
import { assertSameRequest, type WishPurpose, type WishRequest } from "./wish-request.ts";

/** How often the record of a send that is in flight in another process is read. */
const POLL_INTERVAL_MS = SECOND / 4;
/** Another process stores the answer to a prompt before it stores the first record of the send. */
const MAX_FIRST_RECORD_POLL_COUNT = 12;

/** `request` is undefined if the call passed only a requestId. */
export interface WishCall extends CallContext {
  purpose: WishPurpose;
  request: WishRequest | undefined;
}

/** Derives a request's result from its stored records. Resolves to undefined if it has none. */
export async function readPublishResult(
  resolver: Pick<Resolver, "findIntents" | "getPromptState">,
  requestId: string,
  retainedResult: ToolResult | undefined,
  { purpose, request, scope, timeoutSignal }: WishCall,
): Promise<ToolResult | undefined> {
  let records = await resolver.findIntents(requestId, scope);
  if (records.length === 0 && !retainedResult && isSendExpected(await resolver.getPromptState(requestId, scope))) {
    for (let pollCount = 0; records.length === 0 && pollCount < MAX_FIRST_RECORD_POLL_COUNT; pollCount++) {
      await sleep(POLL_INTERVAL_MS, undefined, { signal: timeoutSignal });
      records = await resolver.findIntents(requestId, scope);
    }
  }
  if (records[0]) assertSameRequest(purpose, request, { ...records[0], purpose: "publish" });
  while (records.some(({ state }) => state === "sending")) {
    await sleep(POLL_INTERVAL_MS, undefined, { signal: timeoutSignal });
    records = await resolver.findIntents(requestId, scope);
  }
  if (records.length === 0) return undefined;
  const repeats = records.map((record) => ({ ...record, repeated: true }));
  // Only the retained result knows whether this request sent the wish, but a record may be more recent.
  if (retainedResult && isResultCurrent(retainedResult, repeats, requestId)) return retainedResult;

  const promptState = await resolver.getPromptState(requestId, scope);
  const selectedHosts = promptState?.state === "answered" ? (promptState.holders ?? []).map(({ host }) => host) : [];
  const unrecordedHosts = selectedHosts.filter((host) => !records.some(({ holder }) => holder.host === host));
  return createDeliveriesResult(repeats, requestId, unrecordedHosts);
}

function isSendExpected(promptState: PromptState | undefined): boolean {
  return promptState?.state === "answered" && promptState.purpose === "publish" && !promptState.failure;
}
