import { parseQuery } from "../../discovery/registry/query.ts";
import { MINUTE } from "../../schemas/rules/limits.ts";
import { isDeferredWishId } from "../intents/deferred-wish.ts";
import { getMatchDigest } from "../intents/match-cursor.ts";
import { Refusal } from "../intents/refusal.ts";
import { formatMatchId } from "../intents/saved-matches.ts";
import type { Resolver } from "../types.ts";
import { type AllMatchesDependencies, listAllMatches } from "./list-all-matches.ts";
import { createOperationTable } from "./operation-table.ts";
import { readBoolean, readString } from "./parse-arguments.ts";
import { createErrorResult } from "./results/error-results.ts";
import { createFindResult } from "./results/find-result.ts";
import { createMatchesResult, createStatusResult, parseMatchesCursor } from "./results/holder-results.ts";
import { createListResult } from "./results/list-result.ts";
import { createDeferredResult } from "./results/selection-results.ts";
import { createWithdrawalResult } from "./results/withdrawal-result.ts";
import type { CallContext, ToolArguments, ToolResult, ToolsOptions } from "./types.ts";

/** How long a result waits for the call that follows outcome `waiting`. */
const RESULT_RETENTION_MS = MINUTE;

/** The share of `responseTimeoutMs` for which a poll of all wishes waits. The remainder is for the store. */
const POLL_TIMEOUT_RATIO = 0.75;

export type DirectCallDependencies = AllMatchesDependencies &
  Pick<
    Resolver,
    | "find"
    | "getIntent"
    | "listMatches"
    | "withdraw"
    | "listIntents"
    | "findIntentByCode"
    | "listOpenCopies"
    | "listDeferredWishes"
    | "deleteDeferredWish"
  >;

export interface DirectCalls {
  handleCall(name: string, args: ToolArguments, context: CallContext): Promise<ToolResult>;
  close(): Promise<void>;
}

/** The tools that need no prompt. A call joins an equal one whose result has not been returned yet. */
export function createDirectCalls(
  resolver: DirectCallDependencies,
  { openWindow, responseTimeoutMs }: ToolsOptions & { responseTimeoutMs: number },
): DirectCalls {
  const operations = createOperationTable<{ person?: string; name: string }, ToolResult>(RESULT_RETENTION_MS);

  async function runTool(name: string, args: ToolArguments, options: { person?: string; signal: AbortSignal }) {
    const cursor = readString(args, "cursor");
    const intentCode = readString(args, "intentCode") ?? "";
    if (isDeferredWishId(intentCode)) return runDeferredWishTool(name, intentCode, options);
    switch (name) {
      case "registry_find_holders":
        return createFindResult(await resolver.find(parseQuery(args), { signal: options.signal }), cursor);
      case "intent_get_intent":
        return createStatusResult(await resolver.getIntent(intentCode, options));
      case "intent_list_matches": {
        if (!intentCode)
          return listAllMatches(resolver, args, options, Math.ceil(responseTimeoutMs * POLL_TIMEOUT_RATIO));
        const startIndex = parseMatchesCursor(cursor);
        const reply = await resolver.listMatches(intentCode, { ...options, since: readString(args, "since") });
        const result = createMatchesResult(reply, startIndex);
        options.signal.throwIfAborted();
        // If the store fails, these matches are reported as new once more.
        await markPageRead(
          intentCode,
          reply.matches.slice(startIndex, startIndex + result.matches.length),
          options,
        ).catch(() => {});
        return result;
      }
      case "intent_withdraw_intent": {
        const reply = await resolver.withdraw(intentCode, options);
        // A retained status from before the withdrawal must not be returned after it.
        operations.deleteWhere((input) => input.person === options.person && input.name !== name);
        // A store error must not hide the holder's confirmation.
        return createWithdrawalResult(reply, await resolver.listOpenCopies(intentCode, options).catch(() => []));
      }
      default: {
        const invalidRecords: string[] = [];
        const [records, deferredWishes, windowOpened] = await Promise.all([
          resolver.listIntents({ ...options, onInvalidRecord: ({ message }) => invalidRecords.push(message) }),
          resolver.listDeferredWishes(options),
          readBoolean(args, "openWindow") ? openWindow?.() : undefined,
        ]);
        return createListResult({ records, deferredWishes, invalidRecords, cursor, windowOpened });
      }
    }
  }

  async function markPageRead(intentCode: string, matches: unknown[], options: { person?: string }): Promise<void> {
    if (matches.length === 0) return;
    const record = await resolver.findIntentByCode(intentCode, options);
    if (record)
      await resolver.markMatchesRead(
        matches.map((match) => formatMatchId(record.id, getMatchDigest(match))),
        options,
      );
  }

  async function runDeferredWishTool(name: string, id: string, options: { person?: string }): Promise<ToolResult> {
    const deferredWish = (await resolver.listDeferredWishes(options)).find((candidate) => candidate.id === id);
    if (!deferredWish) throw new Refusal("unknown-code", "No deferred wish has this intentCode.");
    if (name !== "intent_withdraw_intent") return createDeferredResult(deferredWish);
    await resolver.deleteDeferredWish(id, options);
    return { outcome: "answered", status: "withdrawn", message: "The deferred wish is deleted. No holder had it." };
  }

  return {
    async handleCall(name, args, context) {
      const { scope } = context;
      const key = JSON.stringify([
        scope.person,
        name,
        Object.entries(args).sort(([left], [right]) => (left < right ? -1 : 1)),
      ]);
      let operation = operations.get(key);
      if (!operation || operation.isAborted) {
        const run = (signal: AbortSignal) => runTool(name, args, { ...scope, signal }).catch(createErrorResult);
        operation = operations.start(key, { ...scope, name }, run);
      }
      const result = await operation.wait(context);
      if (operations.get(key) === operation) operations.delete(key);
      return result;
    },
    close: operations.close,
  };
}
