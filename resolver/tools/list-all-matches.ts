import type { IntentCallOptions } from "../intents/types.ts";
import type { Resolver } from "../types.ts";
import { createArgumentError, readString } from "./parse-arguments.ts";
import { createAllMatchesResult } from "./results/all-matches-result.ts";
import { parseCursor, SORT_KEY_CURSOR_PATTERN } from "./results/pagination.ts";
import type { ToolArguments, ToolResult } from "./types.ts";

export type AllMatchesDependencies = Pick<
  Resolver,
  "pollMatches" | "listSavedMatches" | "markMatchesRead" | "checkDeferredWishes"
>;

/** `intent_list_matches` without a code. A match is new until a page has contained it. */
export async function listAllMatches(
  resolver: AllMatchesDependencies,
  args: ToolArguments,
  options: IntentCallOptions,
  timeoutMs: number,
): Promise<ToolResult> {
  const [lastSortKey] = parseCursor(readString(args, "cursor"), SORT_KEY_CURSOR_PATTERN);
  const since = readString(args, "since");
  const sinceMs = since === undefined ? Number.NEGATIVE_INFINITY : Date.parse(since);
  if (Number.isNaN(sinceMs)) throw createArgumentError("since must be an ISO 8601 date or time");

  const poll = lastSortKey ? undefined : await pollWishes(resolver, options, timeoutMs);
  // A wish may close before the person has seen its last matches.
  const matches = (await resolver.listSavedMatches(options)).filter(
    ({ isWishOpen, isRead, matchedAt }) => (isWishOpen || !isRead) && Date.parse(matchedAt) > sinceMs,
  );
  const { result, matchIds } = createAllMatchesResult({ matches, lastSortKey, poll });
  options.signal?.throwIfAborted();
  // If the store fails, these matches are reported as new once more.
  await resolver.markMatchesRead(matchIds, options).catch(() => {});
  return result;
}

async function pollWishes(resolver: AllMatchesDependencies, options: IntentCallOptions, timeoutMs: number) {
  const [polledWishes, readyWishes] = await Promise.all([
    resolver.pollMatches({ ...options, timeoutMs }),
    // A slow registry must not delay the matches. The next call reports the same deferred wishes.
    resolver.checkDeferredWishes({ ...options, signal: AbortSignal.timeout(timeoutMs) }).catch(() => []),
  ]);
  return { polledWishes, readyWishes };
}
