import type { PublishedRecord } from "../../intents/record.ts";
import type { IntentReply } from "../../intents/types.ts";
import type { ToolResult } from "../types.ts";
import { createStatusResult } from "./holder-results.ts";
import { MAX_HEADER_BYTES, truncateFields } from "./size-limit.ts";

const NEXT_STEP_FOR_OPEN_COPIES =
  "Tell the person that only this copy is closed, and that those under openCopies are still open. " +
  "To end the whole wish, withdraw each of them too.";

/** `openRecords` are the wish's open copies, read after the withdrawal. */
export function createWithdrawalResult(reply: IntentReply, openRecords: PublishedRecord[]): ToolResult {
  const openCopies = openRecords.map(({ holder, intentCode, status }) => ({
    host: holder.host,
    intentCode,
    status,
  }));
  if (openCopies.length === 0) return createStatusResult(reply);
  const result = { ...createStatusResult(reply, MAX_HEADER_BYTES), openCopies, next: NEXT_STEP_FOR_OPEN_COPIES };
  return truncateFields(result, ["openCopies"], 2 * MAX_HEADER_BYTES);
}
