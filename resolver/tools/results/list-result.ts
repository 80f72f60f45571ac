import type { DeferredWish } from "../../intents/deferred-wish.ts";
import type { IntentRecord } from "../../intents/record.ts";
import type { ToolResult } from "../types.ts";
import { joinSentences } from "./next-steps.ts";
import { findStartIndex, parseCursor, SORT_KEY_CURSOR_PATTERN, takePage } from "./pagination.ts";
import { MAX_HEADER_BYTES, truncateFields } from "./size-limit.ts";

export interface ListResultInput {
  records: IntentRecord[];
  deferredWishes?: DeferredWish[];
  /** One error message for each record that could not be read. */
  invalidRecords: string[];
  cursor?: string;
  windowOpened?: boolean;
}

/** The cursor is the last record's sort key, so a wish published between two pages shifts nothing. */
export function createListResult(input: ListResultInput): ToolResult {
  const { records, deferredWishes = [], invalidRecords, cursor, windowOpened } = input;
  const [lastSortKey] = parseCursor(cursor, SORT_KEY_CURSOR_PATTERN);
  const entries = [...records.filter(({ state }) => state !== "failed"), ...deferredWishes]
    .map((record) => ({ record, sortKey: `${record.createdAt}/${record.id}` }))
    .sort((left, right) => (left.sortKey > right.sortKey ? -1 : 1));
  const hasInvalidRecords = invalidRecords.length > 0;
  const header = truncateFields(
    {
      outcome: "listed",
      next: joinSentences(
        "Each status dates from statusCheckedAt: intent_get_intent asks the holder for the current one.",
        deferredWishes.length > 0 &&
          "A deferred wish has not been sent: intent_list_matches reports when a holder fits it.",
        hasInvalidRecords && "Tell the person that the records under invalidRecords could not be read.",
        windowOpened === false && "No window could be opened.",
      ),
      ...(windowOpened !== undefined && { windowOpened }),
      ...(hasInvalidRecords && { invalidRecords }),
    },
    ["invalidRecords"],
    MAX_HEADER_BYTES,
  );
  const { items, fields } = takePage({
    header,
    items: entries.map(({ record }) => toListItem(record)),
    startIndex: lastSortKey ? findStartIndex(entries, ({ sortKey }) => sortKey < lastSortKey) : 0,
    formatCursor: (nextIndex) => `${entries[nextIndex - 1]?.sortKey}`,
  });
  return { ...header, intents: items, ...fields };
}

function toListItem(record: IntentRecord | DeferredWish): object {
  if (!("state" in record)) {
    return {
      intentCode: record.id,
      state: "deferred",
      createdAt: record.createdAt,
      ...record.query,
      wish: record.wish,
    };
  }
  const { state, createdAt, holder, query, wish } = record;
  const item = { state, createdAt, holder, ...query, wish };
  if (record.state !== "published") return item;
  const { intentCode, status, statusCheckedAt, consentUrl, notFound } = record;
  if (notFound) return { intentCode, found: false, statusCheckedAt, ...item };
  return { intentCode, status, statusCheckedAt, ...(status === "awaiting_consent" && { consentUrl }), ...item };
}
