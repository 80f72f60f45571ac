import type { ClaimRepository } from "./claim-repository.ts";

/** Some hosts declare MCP Apps and never render a view. */
export const VIEW_LOAD_TIMEOUT_MS = 20_000;

/** Decides whether a prompt is displayed by the view or by the form or browser. It is never both. */
export interface PromptAssignments {
  /** Resolves to true for the first offer of a prompt. */
  offerToView(promptId: string): Promise<boolean>;
  isOffered(promptId: string): Promise<boolean>;
  /** Resolves to whether the prompt belongs to the view. */
  claimForView(promptId: string): Promise<boolean>;
  /** Resolves to whether the prompt belongs to the form or browser, because no view loaded in time. */
  claimForFallback(promptId: string): Promise<boolean>;
}

export function createPromptAssignments(claims: ClaimRepository, clock: () => number): PromptAssignments {
  const getOffer = (promptId: string) => claims.get(`offer-${promptId}`);

  async function claimPrompt(promptId: string, owner: "view" | "fallback"): Promise<boolean> {
    const key = `owner-${promptId}`;
    return (await claims.create(key, owner)) || (await claims.get(key))?.value === owner;
  }

  return {
    offerToView: (promptId) => claims.create(`offer-${promptId}`),
    isOffered: async (promptId) => (await getOffer(promptId)) !== undefined,
    claimForView: async (promptId) => (await getOffer(promptId)) !== undefined && claimPrompt(promptId, "view"),
    async claimForFallback(promptId) {
      const offer = await getOffer(promptId);
      const hasTimedOut = offer !== undefined && clock() - offer.createdAt >= VIEW_LOAD_TIMEOUT_MS;
      return hasTimedOut && claimPrompt(promptId, "fallback");
    },
  };
}
