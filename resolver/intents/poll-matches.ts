import pLimit from "p-limit";
import { createPollTask, fetchMatchPages, type PollTask } from "./fetch-match-pages.ts";
import { mapRecords } from "./map-records.ts";
import { addMatches, isPollDue, type PollState, scheduleNextPoll } from "./poll-state.ts";
import type { QueryContext } from "./query-intent.ts";
import { isOpen, type PublishedRecord } from "./record.ts";
import { getPublishedRecord } from "./replacement.ts";
import type { PolledWish, PollOptions } from "./types.ts";
import { withdrawReplacedCopies } from "./withdraw-replaced.ts";

const MAX_CONCURRENT_HOLDER_COUNT = 16;
const MAX_CONCURRENT_REQUESTS_PER_HOLDER = 8;
/** After this many consecutive requests without an answer, the holder's remaining wishes fail without a request. */
const MAX_UNREACHABLE_COUNT = 8;
const MAX_PAGE_COUNT = 20;

/** Polls the open wishes. Each holder has its own queue, so a slow one does not delay the others. */
export async function pollMatches(
  context: QueryContext,
  { background = false, intentCodes, timeoutMs }: PollOptions = {},
): Promise<PolledWish[]> {
  const { records, signal: callerSignal } = context;
  const timeoutSignal = timeoutMs === undefined ? undefined : AbortSignal.timeout(Math.ceil(timeoutMs));
  const signal = AbortSignal.any([callerSignal, timeoutSignal].filter((source) => source !== undefined));
  await records.sweep();
  const candidates = await mapRecords(await listOpenRecords(context, intentCodes), async (record) => {
    const state = await (background ? claimDuePoll(context, record) : records.intents.getPollState(record.id));
    return state && { task: createPollTask(record, state.sinceMs), nextPollAtMs: state.nextPollAtMs ?? 0 };
  });
  const entries = candidates.filter((entry) => entry !== undefined);

  // The most overdue wish is first, so that repeated timeouts do not exclude the same wishes.
  const tasksByUrl = new Map<string, PollTask[]>();
  for (const { task } of entries.toSorted((first, second) => first.nextPollAtMs - second.nextPollAtMs)) {
    const { url } = task.record.holder;
    if (!tasksByUrl.get(url)?.push(task)) tasksByUrl.set(url, [task]);
  }
  await pLimit(MAX_CONCURRENT_HOLDER_COUNT).map(tasksByUrl.values(), (tasks) =>
    pollHolder({ ...context, signal }, tasks, background ? 1 : MAX_PAGE_COUNT).catch((error) => {
      if (!timeoutSignal?.aborted) throw error;
    }),
  );
  // Once a cursor has advanced, a rejection would lose its matches. So this is the last point of failure.
  callerSignal?.throwIfAborted();
  return mapRecords(entries, ({ task }) => saveResult(context, task));
}

async function listOpenRecords({ records }: QueryContext, intentCodes?: readonly string[]): Promise<PublishedRecord[]> {
  if (!intentCodes) return records.intents.listOpen();
  return (await Promise.all([...new Set(intentCodes)].map((code) => getPublishedRecord(records, code)))).filter(isOpen);
}

/** Schedules the next poll before this one's request, so that neither a restart nor a concurrent call repeats it. */
async function claimDuePoll({ records, clock }: QueryContext, { id }: PublishedRecord) {
  let dueState: PollState | undefined;
  await records.intents.updatePollState(id, (state) => {
    dueState = isPollDue(state, clock()) ? state : undefined;
    return dueState && scheduleNextPoll(state, state.failureCount ?? 0, clock(), Math.random());
  });
  return dueState;
}

async function pollHolder(context: QueryContext, tasks: PollTask[], maxPageCount: number): Promise<void> {
  let unreachableCount = 0;
  await pLimit(MAX_CONCURRENT_REQUESTS_PER_HOLDER).map(tasks, async (task) => {
    if (unreachableCount >= MAX_UNREACHABLE_COUNT || context.signal?.aborted) return;
    await fetchMatchPages(context, task, maxPageCount);
    unreachableCount = task.result.error?.code === "holder-unreachable" ? unreachableCount + 1 : 0;
  });

  const resultsById = new Map(tasks.map(({ result }) => [result.id, result]));
  for (const { record, result, isSettled } of tasks) {
    if (!record.replaces || !isSettled || result.error) continue;
    for (const id of await withdrawReplacedCopies(context, record.id)) {
      const replacedResult = resultsById.get(id);
      if (replacedResult?.found && replacedResult.status !== "expired") replacedResult.status = "withdrawn";
    }
  }
}

/** Stores the new matches and the schedule, and resolves to the result without the matches that were returned before. */
async function saveResult({ records, clock }: QueryContext, task: PollTask): Promise<PolledWish> {
  const result = { ...task.result };
  if (!task.isSettled) {
    result.error = { code: "holder-unreachable", message: `${result.holder.host} did not answer in time.` };
  }
  await records.intents
    .updatePollState(result.id, (state) => {
      const resumeSinceMs = result.more ? task.sinceMs : undefined;
      const { newMatches, nextState } = addMatches(state, result.matches, clock(), resumeSinceMs);
      result.matches = newMatches;
      return scheduleNextPoll(nextState, result.error ? (state.failureCount ?? 0) + 1 : 0, clock(), Math.random());
    })
    // If the store fails, the next call returns these matches again.
    .catch(() => {});
  return result;
}
