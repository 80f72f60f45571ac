export type { Query } from "../discovery/registry/query.ts";
export type { Cosigner, FindResult, Holder } from "../discovery/registry/result.ts";
export { IstoError } from "../schemas/rules/errors.ts";
export type { DeferredWish, ReadyWish } from "./intents/deferred-wish.ts";
export type { ResolverEvent } from "./intents/events.ts";
export { groupIntents, type WishGroup } from "./intents/group-intents.ts";
export type { IntentRecord } from "./intents/record.ts";
export { Refusal } from "./intents/refusal.ts";
export type {
  ErasureResult,
  HolderReply,
  IntentReply,
  MatchesReply,
  PolledWish,
  SavedMatch,
  SentIntentRecord,
} from "./intents/types.ts";
export { createResolver } from "./resolver.ts";
export type { Preference } from "./selection/preference.ts";
export type { Answer, Chooser, Prompt, PromptState } from "./selection/prompt.ts";
export { terminalChooser } from "./selection/terminal-chooser.ts";
export type { Store } from "./storage/store.ts";
export type { ConfiguredServer, DataExport, Resolution, Resolver, ResolverOptions } from "./types.ts";
export type { Wish } from "./wish/wish.ts";
