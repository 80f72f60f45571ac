import { getNextSinceMs } from "./match-cursor.ts";
import { fetchMatches, type QueryContext } from "./query-intent.ts";
import type { PublishedRecord } from "./record.ts";
import { Refusal } from "./refusal.ts";
import type { PolledWish } from "./types.ts";

/** The progress of one wish in a poll. */
export interface PollTask {
  record: PublishedRecord;
  /** The `since` of the next request. */
  sinceMs: number | undefined;
  /** Its `matches` still include those that a previous poll returned. */
  result: PolledWish;
  /** The holder has answered or failed. */
  isSettled: boolean;
}

export function createPollTask(record: PublishedRecord, sinceMs: number | undefined): PollTask {
  const { id, intentCode, holder, wish, status } = record;
  const result = { id, intentCode, holder, wish, found: true, status, matches: [], more: false };
  return { record, sinceMs, result, isSettled: false };
}

/** Follows `more`. It updates `task` after each page, so a timeout loses no page that has arrived. */
export async function fetchMatchPages(context: QueryContext, task: PollTask, maxPageCount: number): Promise<void> {
  const { record, result } = task;
  try {
    for (let pageCount = 0; pageCount < maxPageCount; pageCount++) {
      const since = task.sinceMs === undefined ? undefined : new Date(task.sinceMs).toISOString();
      const { found, status = result.status, matches, more } = await fetchMatches(context, record, since);
      Object.assign(result, { found, status, more, matches: result.matches.concat(matches) });
      task.sinceMs = getNextSinceMs(matches, task.sinceMs);
      if (!more || task.sinceMs === undefined) break;
    }
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const { code, message, holderSays } = error;
    result.error = { code, message, ...(holderSays && { holderSays }) };
  }
  task.isSettled = true;
}
