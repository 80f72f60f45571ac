import { HOUR, MB, MINUTE } from "../../schemas/rules/limits.ts";
import { advanceCursor, getMatchDigest, getMatchTimeMs, type MatchCursor } from "./match-cursor.ts";

// The cursor, the schedule and the saved matches of a wish are one record, so they change atomically.
// Every function here is pure.

const MIN_POLL_INTERVAL_MS = 15 * MINUTE;
const MAX_POLL_INTERVAL_MS = 6 * HOUR;
/** The jitter lengthens an interval by up to this fraction. */
const JITTER_RATIO = 0.2;
const MAX_SAVED_MATCH_COUNT = 1000;
const MAX_SAVED_MATCH_LENGTH = 2 * MB;

export interface StoredMatch {
  digest: string;
  match: unknown;
  matchedAt: string;
  isRead: boolean;
}

export interface PollState extends MatchCursor {
  /** Newest first. */
  matches?: StoredMatch[];
  /** The digests of the matches that were read before a poll saved them, oldest first. */
  readDigests?: string[];
  nextPollAtMs?: number;
  /** The number of consecutive failed polls. */
  failureCount?: number;
}

export const INITIAL_POLL_STATE: PollState = { digests: [] };

export function isPollDue({ nextPollAtMs = 0 }: PollState, now: number): boolean {
  // The upper bound ignores a schedule that was written while the clock was far ahead.
  return nextPollAtMs <= now || nextPollAtMs - now > 2 * MAX_POLL_INTERVAL_MS;
}

/** The interval doubles with each failure. `random` is in [0, 1). */
export function scheduleNextPoll(state: PollState, failureCount: number, now: number, random: number): PollState {
  const intervalMs = Math.min(MIN_POLL_INTERVAL_MS * 2 ** failureCount, MAX_POLL_INTERVAL_MS);
  return { ...state, failureCount, nextPollAtMs: now + Math.ceil(intervalMs * (1 + JITTER_RATIO * random)) };
}

/** Saves the `fetchedMatches` that `state` has not seen as unread. `resumeSinceMs` continues an incomplete poll. */
export function addMatches(state: PollState, fetchedMatches: unknown[], now: number, resumeSinceMs?: number) {
  const { newMatches, nextCursor } = advanceCursor(state, fetchedMatches, now);
  if (resumeSinceMs !== undefined && resumeSinceMs <= now) nextCursor.sinceMs = resumeSinceMs;
  const readDigests = new Set(state.readDigests);
  const addedMatches = newMatches.map((match) => {
    const timeMs = getMatchTimeMs(match);
    const matchedAt = new Date(Number.isNaN(timeMs) ? now : Math.min(timeMs, now)).toISOString();
    const digest = getMatchDigest(match);
    return { digest, match, matchedAt, isRead: readDigests.has(digest) };
  });
  const matches = retainNewest([...addedMatches, ...(state.matches ?? [])]);
  return { newMatches, nextState: { ...state, ...nextCursor, matches } };
}

/** Returns undefined if no match changes. */
export function markRead(state: PollState, digests: ReadonlySet<string>): PollState | undefined {
  const { readDigests = [] } = state;
  const knownDigests = new Set([...state.digests, ...readDigests]);
  const unsavedDigests = [...digests].filter((digest) => !knownDigests.has(digest));
  const hasUnreadMatch = state.matches?.some(({ digest, isRead }) => !isRead && digests.has(digest));
  if (!hasUnreadMatch && unsavedDigests.length === 0) return undefined;
  const matches = state.matches?.map((stored) => (digests.has(stored.digest) ? { ...stored, isRead: true } : stored));
  return { ...state, matches, readDigests: [...readDigests, ...unsavedDigests].slice(-MAX_SAVED_MATCH_COUNT) };
}

function retainNewest(matches: StoredMatch[]): StoredMatch[] {
  let totalLength = 0;
  return matches
    .sort((first, second) => second.matchedAt.localeCompare(first.matchedAt))
    .slice(0, MAX_SAVED_MATCH_COUNT)
    .filter(({ match }) => {
      totalLength += JSON.stringify(match).length;
      return totalLength <= MAX_SAVED_MATCH_LENGTH;
    });
}
