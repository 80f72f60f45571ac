import { parseQuery } from "../../discovery/registry/query.ts";
import { groupIntents } from "../../resolver/intents/group-intents.ts";
import type { IntentRecord } from "../../resolver/intents/record.ts";
import type { ViewAction, ViewActionDependencies, ViewActions } from "../../resolver/proxy/view/chat-view.ts";
import type { Answer } from "../../resolver/selection/prompt.ts";
import { MINUTE } from "../../schemas/rules/limits.ts";
import { isObject } from "../../schemas/rules/shape.ts";
import { createViewMapper } from "../server/view-mapper.ts";
import { withdrawIntent } from "../server/withdraw-intent.ts";
import type { ChatCommands, ChatIntent, ChatQueries, RequestState } from "./types.ts";

const FRESH_STATUS_MAX_AGE_MS = MINUTE;
/** More than one publish returns. It bounds the work, because each unknown code costs a scan of the records. */
const MAX_CODE_COUNT = 16;

type Scope = Parameters<ViewAction>[1];
type Handlers<Actions extends Record<string, (input: never) => unknown>> = {
  [Name in keyof Actions]: (input: Record<string, unknown>, scope: Scope) => Promise<ReturnType<Actions[Name]>>;
};

/** The proxy's side of the view. Every action is limited to the person in `scope`. */
export function createChatActions({ resolver, tools, claimPrompt }: ViewActionDependencies): ViewActions {
  const { toIntentView } = createViewMapper();

  function toChatIntent(record: IntentRecord): ChatIntent {
    const statusAgeMs = record.state === "published" ? Date.now() - Date.parse(record.statusCheckedAt) : 0;
    // The person can give consent at any time, so that status is never fresh.
    const isAwaitingPerson = record.state === "published" && record.status.startsWith("awaiting_");
    return { ...toIntentView(record), isFresh: !isAwaitingPerson && Math.abs(statusAgeMs) < FRESH_STATUS_MAX_AGE_MS };
  }

  async function findIntentsByCode(intentCodes: unknown[], scope: Scope): Promise<ChatIntent[]> {
    const codes = [...new Set(intentCodes.slice(0, MAX_CODE_COUNT))];
    const records = await Promise.all(codes.map((code) => resolver.findIntentByCode(String(code), scope)));
    return records.filter((record) => record !== undefined).map(toChatIntent);
  }

  async function getRequestState(requestId: string, scope: Scope): Promise<RequestState> {
    const stored = await resolver.getPromptState(requestId, scope);
    if (stored?.state === "open") {
      return (await claimPrompt(requestId)) ? { kind: "open", prompt: stored.prompt } : { kind: "elsewhere" };
    }
    if (stored && stored.state !== "answered") return { kind: stored.state };
    if (stored?.failure) return { kind: "failed", message: stored.failure };
    if (stored?.purpose === "search") return { kind: "search", host: stored.holder.host };

    const records = await resolver.findIntents(requestId, scope);
    if (!stored && records.length === 0) return { kind: "absent" };
    const selectedHolders = stored ? (stored.holders ?? [stored.holder]) : [];
    return {
      kind: "publish",
      intents: records.map((record) => ({
        ...toChatIntent(record),
        isRepeat: record.state === "published" && record.requestIds[0] !== requestId,
      })),
      pendingHosts: selectedHolders
        .filter(({ url }) => !records.some(({ holder }) => holder.url === url))
        .map(({ host }) => host),
    };
  }

  const queries: Handlers<ChatQueries> = {
    async getRequest({ requestId, intentCodes }, scope) {
      if (typeof requestId === "string") return getRequestState(requestId, scope);
      const intents = Array.isArray(intentCodes) ? await findIntentsByCode(intentCodes, scope) : [];
      return intents.length > 0 ? { kind: "publish", intents, pendingHosts: [] } : { kind: "absent" };
    },

    async getToolResult({ requestId, purpose }, scope) {
      const toolName = purpose === "search" ? "intent_search_offers" : "intent_publish_intent";
      return (await tools.callTool(toolName, { requestId }, scope)).result;
    },

    async getOverview({ maxWishCount }, scope) {
      let invalidRecordCount = 0;
      const [records, deferredWishes, preferences] = await Promise.all([
        resolver.listIntents({ ...scope, onInvalidRecord: () => invalidRecordCount++ }),
        resolver.listDeferredWishes(scope),
        resolver.preferences(scope),
      ]);
      const groups = [...deferredWishes.map((wish) => ({ ...wish, records: [] })), ...groupIntents(records)];
      const wishes = groups
        .slice(0, typeof maxWishCount === "number" ? maxWishCount : undefined)
        .map(({ id, query, wish, createdAt, records }) => ({
          id,
          query,
          wish,
          createdAt,
          intents: records.map(toChatIntent),
        }));
      return { wishes, hasMoreWishes: wishes.length < groups.length, preferences, invalidRecordCount };
    },

    async refreshIntent({ intentCode }, scope) {
      await resolver.getIntent(String(intentCode), scope);
      return (await findIntentsByCode([intentCode], scope))[0];
    },

    exportData: (_input, scope) => resolver.exportData(scope),
  };

  const commands: Handlers<ChatCommands> = {
    async answerPrompt({ promptId, answer }, scope) {
      // The resolver validates the answer against the stored prompt.
      const personAnswer = isObject(answer) ? (answer as Answer) : undefined;
      return (await tools.answerPrompt({ id: String(promptId) }, personAnswer, scope)).result;
    },

    withdrawIntent: ({ intentCode }, scope) => withdrawIntent(resolver, String(intentCode), scope),

    async deleteDeferredWish({ id }, scope) {
      await resolver.deleteDeferredWish(String(id), scope);
    },

    async deletePreference(input, scope) {
      await resolver.forget(parseQuery(input), scope);
    },

    eraseData: (_input, scope) => resolver.eraseData(scope),
  };

  return { queries, commands };
}
