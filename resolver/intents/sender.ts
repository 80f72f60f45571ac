import type { Query } from "../../discovery/registry/query.ts";
import type { FindResult } from "../../discovery/registry/result.ts";
import type { HttpClient } from "../../net/http/http-client.ts";
import { IstoError } from "../../schemas/rules/errors.ts";
import { createConnectionPool } from "./connection-pool.ts";
import { createOperationTracer, type ResolverEvent } from "./events.ts";
import type { PersonRecords } from "./intent-database.ts";
import { listOpenCopies } from "./list-open-copies.ts";
import type { HolderChecks } from "./prepare-tool-call.ts";
import { findPublishedRecord, getPublishedRecord } from "./replacement.ts";
import { listSavedMatches, markMatchesRead } from "./saved-matches.ts";
import type { EraseOptions, ErasureResult, IntentCallOptions, Sender, SentIntentRecord } from "./types.ts";

export interface SenderDependencies extends HolderChecks {
  getHttpClient(): Promise<HttpClient>;
  getPersonRecords(person?: string): PersonRecords;
  findPublishHolders(query: Query, signal?: AbortSignal): Promise<FindResult>;
  onEvent?(event: ResolverEvent): void;
  clock(): number;
}

// These modules need the public suffix list, which a resolver that only finds holders should not load.
const loadPublish = () => import("./publish-to-holders.ts");
const loadSearch = () => import("./search-offers.ts");
const loadQueries = () => import("./query-intent.ts");
const loadReplacement = () => import("./withdraw-replaced.ts");

export function createSender({
  getHttpClient,
  getPersonRecords,
  onEvent,
  ...dependencies
}: SenderDependencies): Sender & {
  eraseIntents(options?: EraseOptions): Promise<ErasureResult>;
} {
  const traceOperation = createOperationTracer(onEvent);
  const connections = createConnectionPool(getHttpClient);
  const closeController = new AbortController();
  const personByInFlightCall = new Map<Promise<unknown>, string | undefined>();

  function createContext({ person, signal }: IntentCallOptions = {}) {
    if (closeController.signal.aborted) throw new IstoError("unavailable", "The resolver was closed.");
    const records = getPersonRecords(person);
    return { ...dependencies, connections, traceOperation, records, signal, closeSignal: closeController.signal };
  }

  /** Makes `close` and `eraseIntents` wait for a call that changes a wish at its holder. */
  function trackCall<Result>({ person }: PersonRecords, call: Promise<Result>): Promise<Result> {
    personByInFlightCall.set(call, person);
    return call.finally(() => personByInFlightCall.delete(call));
  }

  const sendToHolders: Sender["sendToHolders"] = async (holders, query, wish, options) => {
    const context = { ...createContext(options), requestId: options?.requestId };
    const request = { holders, query, wish, replaces: options?.replaces };
    return trackCall(
      context.records,
      loadPublish().then(({ publishToHolders }) => publishToHolders(context, request)),
    );
  };

  const findIntents: Sender["findIntents"] = async (requestId, options) => {
    const records = getPersonRecords(options?.person);
    await records.migrate();
    return records.requests.find(requestId);
  };

  return {
    sendToHolders,
    send: async (holder, query, wish, options) =>
      (await sendToHolders([holder], query, wish, options))[0] as SentIntentRecord,
    async renewIntent(intentCode, options) {
      const context = createContext(options);
      const call = import("./renew-wish.ts").then(({ renewWish }) => renewWish(context, intentCode));
      return trackCall(context.records, call);
    },
    async search(holder, query, search, options) {
      const context = createContext(options);
      return traceOperation({ type: "search", host: holder.host, signal: context.signal }, async () =>
        (await loadSearch()).searchOffers(context, holder, query, search),
      );
    },
    async getIntent(intentCode, options) {
      const context = createContext(options);
      const record = await getPublishedRecord(context.records, intentCode);
      const reply = await (await loadQueries()).fetchStatus(context, record);
      if (record.replaces) await (await loadReplacement()).withdrawReplacedCopies(context, record.id);
      return reply;
    },
    async listMatches(intentCode, options) {
      const context = createContext(options);
      const record = await getPublishedRecord(context.records, intentCode);
      const reply = await (await loadQueries()).fetchMatches(context, record, options?.since);
      if (record.replaces) await (await loadReplacement()).withdrawReplacedCopies(context, record.id);
      return reply;
    },
    async withdraw(intentCode, options) {
      const context = createContext(options);
      const prerequisites = Promise.all([loadQueries(), getPublishedRecord(context.records, intentCode)]);
      const call = prerequisites.then(([{ withdrawIntent }, record]) => withdrawIntent(context, record));
      return trackCall(context.records, call);
    },
    pollMatches: async (options) => (await import("./poll-matches.ts")).pollMatches(createContext(options), options),
    listSavedMatches: async (options) => listSavedMatches(getPersonRecords(options?.person), options?.recordIds),
    markMatchesRead: async (ids, options) => markMatchesRead(getPersonRecords(options?.person), ids),
    async eraseIntents({ withdraw = true, ...options } = {}) {
      const context = createContext(options);
      const previousCalls = [...personByInFlightCall].flatMap(([call, person]) =>
        person === options.person ? [call] : [],
      );
      const prerequisites = Promise.all([import("./erase-intents.ts"), Promise.allSettled(previousCalls)]);
      const call = prerequisites.then(([{ eraseIntents }]) => eraseIntents(context, { withdraw }));
      return trackCall(context.records, call);
    },
    async listIntents({ person, onInvalidRecord } = {}) {
      const records = getPersonRecords(person);
      await records.sweep();
      return records.intents.list(onInvalidRecord);
    },
    findIntents,
    findIntent: async (requestId, options) => (await findIntents(requestId, options)).at(-1),
    findIntentByCode: async (intentCode, options) => findPublishedRecord(getPersonRecords(options?.person), intentCode),
    listOpenCopies: async (intentCode, options) => listOpenCopies(getPersonRecords(options?.person), intentCode),
    getIntentRecord: async (id, options) => getPersonRecords(options?.person).intents.get(String(id)),
    async deleteIntent(id, options) {
      const records = getPersonRecords(options?.person);
      await records.sweep();
      return records.intents.delete(id);
    },
    async close() {
      closeController.abort();
      await Promise.allSettled(personByInFlightCall.keys());
      await connections.close();
    },
  };
}
