import { randomUUID } from "node:crypto";
import type { Holder } from "../discovery/registry/result.ts";
import { IstoError } from "../schemas/rules/errors.ts";
import type { AnonymousScopes } from "./anonymous-scopes.ts";
import type { IntentRecord } from "./intents/record.ts";
import type { SendOptions, SentIntentRecord } from "./intents/types.ts";
import type { PromptOptions, PromptRequired, Resolution, Resolver } from "./types.ts";

/**
 * The methods that work without `person` on a resolver without storage. Its host may serve many people, so each call
 * runs in the scope of the handle that it presents, or else in a new, empty scope.
 */
export function createAnonymousMethods(resolver: Resolver, scopes: AnonymousScopes): Partial<Resolver> {
  const { createScope, getPromptScope, findByCode, findByPublicId, toPublicRecord } = scopes;
  /** Carries a prompt's confirmations to the `send` or `search` that gets the selected holder object. */
  const scopesByHolder = new WeakMap<Holder, string>();
  const getCodeScope = (intentCode: string): string => findByCode(intentCode) ?? createScope();

  /** A holder object is a handle only once, because a host may reuse it for other people. */
  function takeHolderScope(holders: readonly Holder[]): string | undefined {
    const [scope] = holders.flatMap((holder) => scopesByHolder.get(holder) ?? []);
    for (const holder of holders) scopesByHolder.delete(holder);
    return scope;
  }

  function bindHolders<Result extends Resolution | PromptRequired>(scope: string, result: Result): Result {
    if (result.outcome !== "chosen" || !result.request) return result;
    // The originals are shared with other calls.
    const holders = result.holders.map((holder) => ({ ...holder }));
    for (const holder of holders) scopesByHolder.set(holder, scope);
    return { ...result, holder: holders[0], holders };
  }

  async function runSelection<Options extends PromptOptions, Result extends Resolution | PromptRequired>(
    options: Options,
    select: (options: Options) => Promise<Result>,
  ): Promise<Result> {
    const promptId = options?.promptId ?? randomUUID();
    const replacedScope = findByCode(options?.replaces);
    const person = replacedScope ?? getPromptScope(promptId);
    const result = await select({ ...options, promptId, person });
    if (replacedScope) scopes.bindPrompt(promptId, replacedScope);
    return bindHolders(person, result);
  }

  async function getSendScope(holders: readonly Holder[], { replaces, requestId }: SendOptions = {}): Promise<string> {
    const holderScope = takeHolderScope(holders);
    if (requestId === undefined) return findByCode(replaces) ?? holderScope ?? createScope();
    const person = findByCode(replaces) ?? getPromptScope(requestId);
    if (await resolver.getPromptState(requestId, { person })) return person;
    throw new IstoError("input", "requestId must be a prompt's id, unless you pass options.person or set home.");
  }

  async function loadPublicRecords<Stored extends IntentRecord>(
    person: string,
    loadRecords: (scope: { person: string }) => Promise<Stored[]>,
  ): Promise<Stored[]> {
    return (await loadRecords({ person })).map((record) => toPublicRecord(person, record));
  }

  const sendToHolders: Resolver["sendToHolders"] = async (holders, query, wish, options) =>
    loadPublicRecords(await getSendScope(holders, options), (scope) =>
      resolver.sendToHolders(holders, query, wish, { ...options, ...scope }),
    );

  const findIntents: Resolver["findIntents"] = (requestId) =>
    loadPublicRecords(getPromptScope(requestId), (scope) => resolver.findIntents(requestId, scope));

  return {
    resolve: (query, options) => runSelection(options, (scoped) => resolver.resolve(query, scoped)),
    choose: (query, options) => runSelection(options, (scoped) => resolver.choose(query, scoped)),
    begin: (query, options = {}) => runSelection(options, (scoped) => resolver.begin(query, scoped)),
    async finish(prompt, answer, options) {
      const person = getPromptScope(prompt?.id);
      return bindHolders(person, await resolver.finish(prompt, answer, { ...options, person }));
    },
    getPromptState: (id) => resolver.getPromptState(id, { person: getPromptScope(id) }),
    cancelPrompt: (id) => resolver.cancelPrompt(id, { person: getPromptScope(id) }),

    sendToHolders,
    send: async (holder, query, wish, options) =>
      (await sendToHolders([holder], query, wish, options))[0] as SentIntentRecord,
    search: (holder, query, search, options) =>
      resolver.search(holder, query, search, { ...options, person: takeHolderScope([holder]) ?? createScope() }),
    findIntents,
    findIntent: async (requestId) => (await findIntents(requestId)).at(-1),

    getIntent: (code, options) => resolver.getIntent(code, { ...options, person: getCodeScope(code) }),
    listMatches: (code, options) => resolver.listMatches(code, { ...options, person: getCodeScope(code) }),
    withdraw: (code, options) => resolver.withdraw(code, { ...options, person: getCodeScope(code) }),
    renewIntent: (code, options) =>
      loadPublicRecords(getCodeScope(code), (scope) => resolver.renewIntent(code, { ...options, ...scope })),
    listOpenCopies: (code) => loadPublicRecords(getCodeScope(code), (scope) => resolver.listOpenCopies(code, scope)),
    async findIntentByCode(code) {
      const person = getCodeScope(code);
      const record = await resolver.findIntentByCode(code, { person });
      return record && toPublicRecord(person, record);
    },

    async getIntentRecord(publicId) {
      const key = findByPublicId(publicId);
      const record = key && (await resolver.getIntentRecord(key.id, { person: key.person }));
      return record && toPublicRecord(key.person, record);
    },
    async deleteIntent(publicId) {
      const key = findByPublicId(publicId);
      return key !== undefined && resolver.deleteIntent(key.id, { person: key.person });
    },

    listIntents: async () => [],
    preferences: resolver.preferences,
    prefer: resolver.prefer,
    forget: resolver.forget,
  };
}
