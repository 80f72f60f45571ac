import type { MatchCriteria } from "../../discovery/registry/match-criteria.ts";
import type { FindResult } from "../../discovery/registry/result.ts";
import type { ConfirmationService } from "../intents/confirmation-service.ts";
import type { StoredWishLookup } from "../intents/stored-wish-lookup.ts";
import type { HolderVerifier } from "./holder-verifier.ts";
import type { PreferenceRepository } from "./preference.ts";
import type { PromptRepository } from "./prompt-repository.ts";

export interface SelectionDependencies {
  /** Returns the matching configured servers, or else the matching holders in the registry. */
  findHolders(criteria: MatchCriteria, signal?: AbortSignal): Promise<FindResult>;
  /** Returns `undefined` if no preference can be saved for this caller. */
  getPreferences(person: string | undefined): PreferenceRepository | undefined;
  prompts: PromptRepository;
  confirmations: ConfirmationService;
  storedWishes: StoredWishLookup;
  verifier: HolderVerifier;
  clock(): number;
}
