import { isObject } from "../../schemas/rules/shape.ts";
import { computeDigest } from "./deduplication.ts";

// The protocol does not define the fields of a match, or whether `since` is inclusive. So each request overlaps the
// previous one, and digests remove the duplicates. Every function here is pure.

const ID_FIELDS = ["id", "matchId", "offerId"];
/** None of these is later than the time of the match, so a cursor based on them skips nothing. */
const TIME_FIELDS = ["matchedAt", "matched_at", "createdAt", "created_at"];
const MAX_DIGEST_COUNT = 5000;

/** The stored position of `pollMatches` in the matches of one wish. */
export interface MatchCursor {
  /** In milliseconds since the epoch, by the holder's clock. Absent if no match had a time. */
  sinceMs?: number;
  /** The digests of the matches that were returned, oldest first. */
  digests: string[];
}

/** Returns the `since` of the request after `page`, or undefined if no later request can make progress. */
export function getNextSinceMs(page: unknown[], sinceMs: number | undefined): number | undefined {
  const newestMs = getNewestTimeMs(page);
  if (newestMs === undefined) return undefined;
  // Matches with the same time may span two pages. Move past that time only if the overlap returned nothing newer.
  return [newestMs - 1, newestMs, newestMs + 1].find((candidate) => sinceMs === undefined || candidate > sinceMs);
}

/** Splits off the `matches` that `cursor` has not seen, and returns them with the cursor that follows them. */
export function advanceCursor(cursor: MatchCursor | undefined, matches: unknown[], now: number) {
  const seenDigests = new Set(cursor?.digests);
  const matchesByDigest = new Map(matches.map((match) => [getMatchDigest(match), match]));
  const newEntries = [...matchesByDigest].filter(([digest]) => !seenDigests.has(digest));
  // A match that is dated in the future must not hide those that arrive before that date.
  const newestMs = getNewestTimeMs(matches, now);
  const nextCursor: MatchCursor = {
    sinceMs: newestMs === undefined ? cursor?.sinceMs : newestMs - 1,
    digests: [...seenDigests, ...newEntries.map(([digest]) => digest)].slice(-MAX_DIGEST_COUNT),
  };
  return { newMatches: newEntries.map(([, match]) => match), nextCursor };
}

export function getMatchDigest(match: unknown): string {
  return computeDigest([getFirstField(match, ID_FIELDS) ?? match]);
}

/** NaN if the match has no usable time. */
export function getMatchTimeMs(match: unknown): number {
  return parseTime(getFirstField(match, TIME_FIELDS));
}

function getNewestTimeMs(matches: unknown[], maxTimeMs = Infinity): number | undefined {
  const times = matches.map(getMatchTimeMs).filter((time) => time <= maxTimeMs);
  return times.length > 0 ? times.reduce((a, b) => Math.max(a, b)) : undefined;
}

/** NaN unless `value` is an ISO 8601 time with an offset: any other would be read in this machine's time zone. */
function parseTime(value: unknown): number {
  return typeof value === "string" && /^\d{4}-\d\d-\d\dT.+(Z|[+-]\d\d:?\d\d)$/.test(value)
    ? Date.parse(value)
    : Number.NaN;
}

function getFirstField(match: unknown, names: string[]): unknown {
  return isObject(match)
    ? names.map((name) => match[name]).find((value) => value !== undefined && value !== null)
    : undefined;
}
