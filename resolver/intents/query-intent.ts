import { mapIntentCode } from "../../discovery/tool-arguments/map-arguments.ts";
import { isObject } from "../../schemas/rules/shape.ts";
import type { ConnectionPool } from "./connection-pool.ts";
import type { ResolverEvent, TraceOperation } from "./events.ts";
import {
  assertNoErrorField,
  formatHolderText,
  parseHolderReply,
  type ReplyFields,
  sanitizeFields,
} from "./holder-reply.ts";
import type { PersonRecords } from "./intent-database.ts";
import { type IntentStatus, parseIntentStatus } from "./intent-status.ts";
import type { PublishedRecord } from "./record.ts";
import { Refusal } from "./refusal.ts";
import { applyStatusReport, markWithdrawalPending } from "./state-machine.ts";
import { toRefusal } from "./to-refusal.ts";
import type { IntentReply, MatchesReply } from "./types.ts";

// These calls need only the stored record, so a wish can be withdrawn after its holder has left the registry.

const ISO_TIME = /^\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d{1,9})?)?(?:Z|[+-]\d\d:?\d\d)?)?$/;

export interface QueryContext {
  records: PersonRecords;
  connections: ConnectionPool;
  traceOperation: TraceOperation;
  clock(): number;
  signal?: AbortSignal;
}

interface IntentQuery {
  type: ResolverEvent["type"];
  toolName: string;
  /** What the reply must contain, for the error message. */
  expected: string;
  /** Whether a reply that does not say `found: false` answers the query. */
  isAnswer(status: IntentStatus | undefined, fields: ReplyFields): boolean;
  /** The status that `found: true` without a status means. */
  impliedStatus?: IntentStatus;
  extraArguments?: Record<string, string>;
}

export function fetchStatus(context: QueryContext, record: PublishedRecord): Promise<IntentReply> {
  return queryIntent(context, record, {
    type: "status",
    toolName: "intent_get_intent",
    expected: "a known status",
    isAnswer: (status) => status !== undefined,
  });
}

export async function withdrawIntent(context: QueryContext, record: PublishedRecord): Promise<IntentReply> {
  await context.records.intents.update(record.id, markWithdrawalPending);
  return queryIntent(context, record, {
    type: "withdraw",
    toolName: "intent_withdraw_intent",
    expected: "a confirmation of the withdrawal",
    isAnswer: (status) => status === "withdrawn" || status === "expired",
    impliedStatus: "withdrawn",
  });
}

export async function fetchMatches(
  context: QueryContext,
  record: PublishedRecord,
  since?: string,
): Promise<MatchesReply> {
  if (since && !ISO_TIME.test(since)) {
    throw new Refusal("bad-date", "since must be an ISO 8601 date or time, such as 2027-01-31T10:00:00Z.");
  }
  const reply = await queryIntent(context, record, {
    type: "matches",
    toolName: "intent_list_matches",
    expected: "a list of matches",
    // Only an active wish has matches, so a holder may omit the list for any other status.
    isAnswer: (status, { matches }) => isMatchList(matches) || (status !== undefined && status !== "active"),
    ...(since && { extraArguments: { since } }),
  });
  const { matches, more, ...fromHolder } = reply.fromHolder;
  return { ...reply, matches: isMatchList(matches) ? matches.filter(isMatch) : [], more: more === true, fromHolder };
}

function queryIntent(context: QueryContext, record: PublishedRecord, query: IntentQuery): Promise<IntentReply> {
  const operation = { type: query.type, host: record.holder.host, signal: context.signal };
  return context.traceOperation(operation, () => executeQuery(context, record, query));
}

async function executeQuery(context: QueryContext, record: PublishedRecord, query: IntentQuery): Promise<IntentReply> {
  const { records, connections, clock, signal } = context;
  const { holder, intentCode, holderCode } = record;
  let reply: IntentReply;
  try {
    const result = await connections.withSession(
      holder.url,
      { person: records.person, signal },
      ({ connection, tools }) => {
        const inputSchema = tools.find(({ name }) => name === query.toolName)?.inputSchema;
        const toolArguments = { intentCode: mapIntentCode(inputSchema, holderCode), ...query.extraArguments };
        return connection.callTool(query.toolName, toolArguments, { signal });
      },
    );
    reply = toIntentReply(record, query, parseHolderReply(holder.host, result));
  } catch (error) {
    const { code, message, holderSays } = toRefusal(error, holder.host, signal);
    const { status, statusCheckedAt } = record;
    throw new Refusal(code, message, holderSays, { holder, intentCode, status, statusCheckedAt });
  }
  await records.intents.update(record.id, (current) => applyStatusReport(current, reply, clock()));
  return reply;
}

function toIntentReply(record: PublishedRecord, query: IntentQuery, fields: ReplyFields): IntentReply {
  const { holder, intentCode, consentUrl } = record;
  assertNoErrorField(holder.host, fields);
  // The holder's code is dropped, because locally it may identify a wish at another holder.
  const { found, status: rawStatus, intentCode: _, ...otherFields } = fields;
  const status = found === true && rawStatus === undefined ? query.impliedStatus : parseIntentStatus(rawStatus);
  if (found !== false && !query.isAnswer(status, fields)) {
    const message = `${holder.host} answered ${query.toolName} without ${query.expected}.`;
    throw new Refusal(
      "holder-refused",
      message,
      formatHolderText(fields.text ?? { ...otherFields, status: rawStatus }),
    );
  }
  return {
    holder,
    intentCode,
    found: found !== false,
    ...(status && { status }),
    ...(status === "awaiting_consent" && consentUrl && { consentUrl }),
    fromHolder: sanitizeFields(status || rawStatus === undefined ? otherFields : { ...otherFields, status: rawStatus }),
  };
}

function isMatch(item: unknown): boolean {
  return isObject(item) || (typeof item === "string" && item !== "");
}

/** A list that has items but no match among them is malformed, and must not be reported as "no matches". */
function isMatchList(value: unknown): value is unknown[] {
  return Array.isArray(value) && (value.length === 0 || value.some(isMatch));
}
