import type { SentIntentRecord } from "../../intents/types.ts";
import type { ToolResult } from "../types.ts";
import { joinSentences } from "./next-steps.ts";
import { createPublishResult } from "./publish-result.ts";
import { getWireSize, MAX_RESULT_BYTES, MAX_VALUE_BYTES, truncateFields } from "./size-limit.ts";

const MAX_DELIVERY_TEXT_BYTES = 600;
/** The outcome of the whole publish is the first of these that a delivery has. */
const OUTCOME_PRECEDENCE = ["published", "waiting", "unknown", "unavailable", "refused"];
const NEXT_STEP_FOR_DELIVERIES =
  "Tell the person the outcome at each holder. Give them each consentUrl, and never open one yourself: the wish " +
  "counts at a holder once they agree there. Repeating the call is safe, and retries only the holders that failed.";

export type Delivery = ToolResult & { host: string };

/** The result of a publish at any number of holders. `unrecordedHosts` were selected and have no record. */
export function createDeliveriesResult(
  records: SentIntentRecord[],
  requestId: string,
  unrecordedHosts: string[] = [],
): ToolResult {
  const [first] = records;
  if (first && records.length + unrecordedHosts.length === 1) return createPublishResult(first, requestId);
  const deliveries: Delivery[] = [
    ...records.map((record) => toDelivery(record, requestId)),
    ...unrecordedHosts.map((host) => ({ host, outcome: "unknown", message: "No send is recorded yet." })),
  ];
  const publishedCount = deliveries.filter(({ outcome }) => outcome === "published").length;
  const result = {
    outcome: OUTCOME_PRECEDENCE.find((name) => deliveries.some(({ outcome }) => outcome === name)) ?? "refused",
    message: `The wish is published at ${publishedCount} of ${deliveries.length} holders.`,
    next: NEXT_STEP_FOR_DELIVERIES,
    repeated: records.every(({ repeated }) => repeated),
    deliveries,
  };
  const maxWishBytes = Math.min(MAX_VALUE_BYTES, MAX_RESULT_BYTES - getWireSize(result));
  return truncateFields({ ...result, wish: first?.wish }, ["wish"], maxWishBytes);
}

/** Adds the finished deliveries to a `waiting` result, so that a slow holder does not delay another's consent link. */
export function addFinishedDeliveries(result: ToolResult, records: SentIntentRecord[], requestId: string): ToolResult {
  const deliveries = records.filter(({ state }) => state !== "sending").map((record) => toDelivery(record, requestId));
  if (deliveries.length === 0) return result;
  return {
    ...result,
    message: "The holders under deliveries have an outcome. Another selected holder has not answered yet.",
    next: joinSentences("Give the person each consentUrl now.", "Then call this tool again with this requestId."),
    deliveries,
  };
}

/** Whether `result` still describes each of `records`. */
export function isResultCurrent(result: ToolResult, records: SentIntentRecord[], requestId: string): boolean {
  const deliveries = (result.deliveries ?? []) as Delivery[];
  return records.every((record) => {
    const currentDelivery = toDelivery(record, requestId);
    const reportedDelivery =
      deliveries.length === 1 ? result : deliveries.find(({ host }) => host === currentDelivery.host);
    return ["outcome", "status", "code"].every((field) => reportedDelivery?.[field] === currentDelivery[field]);
  });
}

function toDelivery(record: SentIntentRecord, requestId: string): Delivery {
  const { holder, wish, deliveries, next, ...fields } = createPublishResult(record, requestId);
  const { host } = record.holder;
  // Without a consent link, only `next` explains why the wish cannot become active.
  const lacksConsentUrl = fields.status === "awaiting_consent" && !fields.consentUrl;
  const delivery = { ...fields, ...(lacksConsentUrl && { next }) };
  return { host, ...truncateFields(delivery, ["message", "fromHolder", "notSaved"], MAX_DELIVERY_TEXT_BYTES) };
}
