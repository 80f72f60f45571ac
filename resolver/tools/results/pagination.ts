import { createArgumentError } from "../parse-arguments.ts";
import type { ToolResult } from "../types.ts";
import { getWireSize, MAX_RESULT_BYTES, MAX_VALUE_BYTES, truncateValue } from "./size-limit.ts";

/** A cursor that is the last item's sort key, which starts with an ISO 8601 time. */
export const SORT_KEY_CURSOR_PATTERN = /^(\d{4}-\S{1,200})$/;

export interface Page {
  items: unknown[];
  /** Result fields that describe the page. */
  fields: { totalCount: number; nextCursor?: string; truncated?: true };
}

export interface PageRequest {
  /** The result without the items. */
  header: ToolResult;
  items: unknown[];
  startIndex: number;
  /** The cursor of the page that starts at `nextIndex`. */
  formatCursor(nextIndex: number): string;
}

/** The items from `startIndex` that fit into one result together with `header`; at least one, so that paging terminates. */
export function takePage({ header, items, startIndex, formatCursor }: PageRequest): Page {
  const page: Page = { items: [], fields: { totalCount: items.length } };
  let remainingBytes = MAX_RESULT_BYTES - getWireSize(header);
  for (let index = startIndex; index < items.length; index++) {
    const item = truncateValue(items[index], MAX_VALUE_BYTES);
    remainingBytes -= getWireSize(item);
    if (remainingBytes < 0 && index > startIndex) {
      page.fields.nextCursor = formatCursor(index);
      break;
    }
    page.items.push(item);
    if (item !== items[index]) page.fields.truncated = true;
  }
  return page;
}

/** The capture groups of `pattern` in `cursor`; empty for the first page. */
export function parseCursor(cursor: string | undefined, pattern: RegExp): (string | undefined)[] {
  if (cursor === undefined) return [];
  const match = cursor.match(pattern);
  if (!match) throw createArgumentError("cursor must be the nextCursor of this tool's previous result");
  return match.slice(1);
}

/** The index of the first item that satisfies `predicate`, or `items.length`. */
export function findStartIndex<Item>(items: Item[], predicate: (item: Item) => boolean): number {
  const index = items.findIndex(predicate);
  return index < 0 ? items.length : index;
}
