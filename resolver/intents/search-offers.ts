import { parseQuery, type Query } from "../../discovery/registry/query.ts";
import type { Holder } from "../../discovery/registry/result.ts";
import { SEARCH_TOOL } from "../../schemas/rules/protocol.ts";
import { assertNoErrorField, parseHolderReply, sanitizeFields } from "./holder-reply.ts";
import type { PersonRecords } from "./intent-database.ts";
import { parseConfirmedWish } from "./parse-confirmed-wish.ts";
import { prepareToolCall, type ToolCallDependencies } from "./prepare-tool-call.ts";
import { isWishRejection } from "./refusal.ts";
import { toRefusal } from "./to-refusal.ts";
import type { HolderReply, SearchRequest } from "./types.ts";

export interface SearchContext extends ToolCallDependencies {
  records: PersonRecords;
  clock(): number;
  signal?: AbortSignal;
}

export async function searchOffers(
  context: SearchContext,
  holder: Holder,
  rawQuery: Query,
  { statement, language, limit }: SearchRequest,
): Promise<HolderReply> {
  const { records, connections, clock, signal } = context;
  const { host, operator, url } = holder;
  const query = parseQuery(rawQuery);
  const wish = { ...(await parseConfirmedWish(records.confirmations, { statement, language }, query, clock())), limit };
  try {
    const call = await prepareToolCall(context, { toolName: SEARCH_TOOL, holder, query, wish, signal });
    const result = await call.connection
      .callTool(SEARCH_TOOL, call.arguments, { signal })
      .finally(() => connections.release(call.connection));
    const fields = parseHolderReply(host, result);
    assertNoErrorField(host, fields);
    return { holder: { host, operator, url }, fromHolder: sanitizeFields(fields) };
  } catch (error) {
    const refusal = toRefusal(error, host, signal);
    if (isWishRejection(refusal.code)) await context.suspendPreference(holder, query, { person: records.person });
    throw refusal;
  }
}
