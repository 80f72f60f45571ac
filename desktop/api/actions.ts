import type { Query } from "../../discovery/registry/query.ts";
import type { RegistryStatus } from "../../discovery/registry/result.ts";
import type { Settings } from "../../resolver/cache/settings.ts";
import type { ErasureResult } from "../../resolver/intents/types.ts";
import type { Preference } from "../../resolver/selection/preference.ts";
import type { Prompt, PromptRow } from "../../resolver/selection/prompt.ts";
import type { DataExport } from "../../resolver/types.ts";
import type { Inputs } from "./generated/inputs.ts";
import type {
  ApiError,
  DeferredWishView,
  Delivery,
  FilterValues,
  IntentView,
  Page,
  SavedMatchView,
  WishView,
} from "./types.ts";

export type Input<Name extends keyof Inputs> = NonNullable<Inputs[Name]>;

export interface PromptActions {
  answerPrompt(input: Input<"answerPrompt">): Promise<void>;
  dismissPrompt(input: Input<"dismissPrompt">): Promise<void>;
}

export interface IntentActions {
  /** Requests the status from the holder. `intent` is the stored state, and is absent if the record was deleted. */
  refreshIntent(input: Input<"refreshIntent">): Promise<{ intent?: IntentView; isStale: boolean }>;
  retryIntent(input: Input<"retryIntent">): Promise<Delivery>;
  withdrawIntent(input: Input<"withdrawIntent">): Promise<void>;
}

export interface WishListing {
  /** The wishes that match the search text. */
  page: Page<WishView>;
  totalCount: number;
  deferredWishes: DeferredWishView[];
  invalidRecords: ApiError[];
}

export interface HolderFailure {
  host: string;
  error: ApiError;
}

export interface WishActions {
  listWishes(input: Input<"listWishes">): Promise<WishListing>;
  /** Opens a prompt for the edited wish. Nothing is sent before the person answers it. */
  editWish(input: Input<"editWish">): Promise<void>;
  renewWish(input: Input<"renewWish">): Promise<void>;
  /** Keeps the record of each holder at which the withdrawal failed. */
  deleteWish(input: Input<"deleteWish">): Promise<{ failures: HolderFailure[] }>;
  deferWish(input: Input<"deferWish">): Promise<void>;
  promptForDeferredWish(input: Input<"promptForDeferredWish">): Promise<void>;
  deleteDeferredWish(input: Input<"deleteDeferredWish">): Promise<void>;
}

/** Without `wishId`, an action covers every wish. */
export interface MatchActions {
  /** Reads the saved matches, without a request to any holder. */
  listMatches(input: Input<"listMatches">): Promise<Page<SavedMatchView>>;
  /** `incompleteHosts` have more matches than they returned. */
  pollMatches(input: Input<"pollMatches">): Promise<{ failures: HolderFailure[]; incompleteHosts: string[] }>;
  markMatchesRead(input: Input<"markMatchesRead">): Promise<void>;
}

export interface PersonalDataActions {
  exportData(): Promise<DataExport>;
  eraseData(input: Input<"eraseData">): Promise<ErasureResult>;
}

/** The part of a prompt that determines which confirmations an answer needs. */
export type ConfirmationRequest = Pick<Prompt, "wish" | "ambiguousNumbers" | "resendUrls">;

export interface BrowseActions {
  listFilterValues(): Promise<{ values: FilterValues; attribution?: string }>;
  findHolders(input: Input<"findHolders">): Promise<{ query: Query; rows: PromptRow[] }>;
  sendWish(
    input: Input<"sendWish">,
  ): Promise<{ deliveries: Delivery[] } | { confirmationRequest: ConfirmationRequest }>;
}

export interface AgentApp {
  id: string;
  name: string;
  state: "connected" | "not-connected" | "not-installed";
}

export interface RegistrySettings {
  statuses: RegistryStatus[];
  saved: Settings;
  /** Command-line flags take precedence over `saved`. */
  isOverridden: boolean;
}

export interface RegistryTestResult {
  address: string;
  error?: ApiError;
}

export interface SettingsActions {
  getSettings(): Promise<{ preferences: Preference[]; apps: AgentApp[]; registries: RegistrySettings }>;
  deletePreference(input: Input<"deletePreference">): Promise<void>;
  refreshRegistries(): Promise<void>;
  /** Downloads each registry, and saves only if all are readable or `ignoreUnreadable` is set. */
  saveRegistries(input: Input<"saveRegistries">): Promise<{ isSaved: boolean; results: RegistryTestResult[] }>;
  resetRegistries(): Promise<Settings>;
  connectApp(input: Input<"connectApp">): Promise<{ kind: string }>;
  disconnectApp(input: Input<"disconnectApp">): Promise<{ kind: string }>;
}

/** Every operation that the UI can call, as `POST actions/NAME`. */
export interface Actions
  extends PromptActions,
    IntentActions,
    WishActions,
    MatchActions,
    PersonalDataActions,
    BrowseActions,
    SettingsActions {}
