import type { Query } from "../../discovery/registry/query.ts";
import type {
  FindResult,
  Found,
  Holder,
  NoMatch,
  RegistryInfo,
  RegistryStatus,
  Unavailable,
} from "../../discovery/registry/result.ts";
import type { Wish } from "../wish/wish.ts";
import type { Preference } from "./preference.ts";
import type { Answer, Chooser, Prompt, PromptState, Purpose } from "./prompt.ts";

export interface ConfiguredServer {
  url: string;
  countries: string[];
  categories: string[];
  /** By default, the server matches every language. */
  languages?: string[];
  /** Defaults to `consent-link`. */
  profiles?: string[];
  /** Defaults to the server's host. */
  operator?: string;
}

export interface CallOptions {
  /** The owner of the preferences, prompts and wishes. Without it and without `home`, no preference is saved. */
  person?: string;
  signal?: AbortSignal;
}

export interface FinishOptions extends CallOptions {
  /** `false` skips the holder's verification, for a caller that continues with `send` or `search`, which verify it. */
  verify?: boolean;
}

export interface PromptOptions extends FinishOptions {
  /** Shown to the person. It is not sent until `send` or `search` is called. */
  wish?: Wish;
  /** Defaults to `publish` if there is a wish, and to `choose` otherwise. */
  purpose?: Purpose;
  /** Asks the person even if a holder is remembered. */
  askAgain?: boolean;
  /** Lets the person select up to five holders, except for a search. The caller must then use the `holders` of the result. */
  multiple?: boolean;
  /** The `intentCode` of the wish that `wish` replaces. Always asks, offers that wish's holders, and implies `multiple`. */
  replaces?: string;
  /** The id of the new prompt, which must be unused. Defaults to a random UUID. */
  promptId?: string;
}

export interface ChooseOptions extends PromptOptions {
  chooser: Chooser;
}

export interface ChosenResolution {
  outcome: "chosen";
  /** The first of `holders`. */
  holder: Holder;
  holders: Holder[];
  /** The selected holders that failed verification while another passed. */
  unverified?: { holder: Holder; message: string }[];
  how: "configured" | "remembered" | "asked";
  /** From the stored prompt, if it had a wish: what the person saw, and what to pass to `send` or `search`. */
  request?: { promptId: string; query: Query; purpose: Purpose; wish: Wish; replaces?: string };
}

export interface PromptRequired {
  outcome: "ask";
  prompt: Prompt;
}

/** `cancelled`: the prompt was cancelled or expired. `refused`: the answer was invalid or the holder failed verification. */
export interface NotChosenResolution {
  outcome: "cancelled" | "refused";
  message: string;
  /** The state of the prompt after this call. If it is `open`, the person can answer again. */
  promptState?: PromptState["state"];
}

export type Resolution = ChosenResolution | NotChosenResolution | NoMatch | Unavailable;

/** Finds and selects holders. Invalid input rejects with an `IstoError`, and an aborted call with the signal's reason. */
export interface Discovery {
  /** Returns the active holders that match. The query is evaluated locally and is never sent. */
  find(query: Query, options?: CallOptions): Promise<FindResult>;
  /** Returns every active holder. */
  browse(options?: CallOptions): Promise<Found | Unavailable>;
  /** Requests the list again. Rejects if that fails; an unexpired cached list stays in use. */
  refresh(options?: CallOptions): Promise<RegistryInfo>;
  /** Returns the cached state of each registry, without a request. */
  registries(): Promise<RegistryStatus[]>;

  /** Finds holders, asks the person unless one is remembered or configured, and verifies the selected holder. */
  resolve(query: Query, options: ChooseOptions): Promise<Resolution>;
  /** `resolve` with `verify: false`. */
  choose(query: Query, options: ChooseOptions): Promise<Resolution>;
  /** The first step of `resolve`, for an answer that arrives in a later request. Stores the prompt. */
  begin(query: Query, options?: PromptOptions): Promise<Resolution | PromptRequired>;
  /** The second step. It uses only the stored prompt, and at most once. An `undefined` answer cancels the prompt. */
  finish(prompt: Prompt | { id: string }, answer: Answer | undefined, options?: FinishOptions): Promise<Resolution>;
  /** Resolves to `undefined` if the prompt is unknown, belongs to another person or ended over 24 hours ago. */
  getPromptState(id: string, options?: CallOptions): Promise<PromptState | undefined>;
  /** Cancels an open prompt on the agent's behalf, and resolves to the prompt's resulting state. */
  cancelPrompt(id: string, options?: CallOptions): Promise<PromptState | undefined>;

  /** Saves a preference (§7.2) for a host, or for one server by its URL. Rejects unless it is active and matches. */
  prefer(query: Query, host: string, options?: CallOptions): Promise<Preference>;
  preferences(options?: CallOptions): Promise<Preference[]>;
  /** Deletes the preferences for a country and category, for a country, or all. Resolves to the deleted ones. */
  forget(filter?: Partial<Query>, options?: CallOptions): Promise<Preference[]>;
}
