import { isCategory } from "../../../discovery/registry/match-criteria.ts";
import { parseQuery } from "../../../discovery/registry/query.ts";
import type { Holder } from "../../../discovery/registry/result.ts";
import { buildPromptRows } from "../../../resolver/selection/prompt-rows.ts";
import { hasRequiredConfirmations } from "../../../resolver/selection/required-confirmations.ts";
import type { Resolver } from "../../../resolver/types.ts";
import { getPrimarySubtag } from "../../../schemas/rules/language-tags.ts";
import type { BrowseActions } from "../../api/actions.ts";
import type { ViewMapper } from "../view-mapper.ts";
import { filterConsentLinkHolders, getListedHolder, toSelectionError } from "./holder-lookup.ts";

// Offered even if no holder serves them, so that a wish can be deferred.
const DEFAULT_COUNTRIES = ["SK", "CZ"];
const STANDARD_CATEGORIES = ["vehicle", "property"];

export function createBrowseActions(resolver: Resolver, { toDelivery }: ViewMapper): BrowseActions {
  return {
    async listFilterValues() {
      const result = await resolver.browse();
      const holders = filterConsentLinkHolders(result);
      const listDistinct = (getValues: (holder: Holder) => string[], defaults: string[] = []) => [
        ...new Set([...defaults, ...holders.flatMap(getValues)]),
      ];
      const values = {
        country: listDistinct((holder) => holder.countries, DEFAULT_COUNTRIES),
        category: listDistinct((holder) => holder.categories.map(normalizeCategory), STANDARD_CATEGORIES),
        language: listDistinct((holder) => holder.languages.map(getPrimarySubtag)),
      };
      return { values, attribution: result.registry?.attribution };
    },

    async findHolders(input) {
      const query = parseQuery(input);
      return { query, rows: buildPromptRows(filterConsentLinkHolders(await resolver.find(query))) };
    },

    // The form's values answer a stored prompt, so that the same confirmation rules apply as for an agent's wish.
    async sendWish({ query, holders, wish, confirm }) {
      const step = await resolver.begin(query, { wish, multiple: true, askAgain: true, verify: false });
      if (step.outcome !== "ask") throw toSelectionError(step);
      const { prompt } = step;
      try {
        const options = prompt.rows.flatMap((row) => row.options);
        const answer = { urls: holders.map((holder) => getListedHolder(options, holder).url), confirm };
        if (!hasRequiredConfirmations(prompt, answer)) {
          const { wish, ambiguousNumbers, resendUrls } = prompt;
          return { confirmationRequest: { wish, ambiguousNumbers, resendUrls } };
        }
        const resolution = await resolver.finish(prompt, answer, { verify: false });
        if (resolution.outcome !== "chosen") throw toSelectionError(resolution);
        const records = await resolver.sendToHolders(resolution.holders, query, prompt.wish ?? wish, {
          requestId: prompt.id,
        });
        return { deliveries: records.map(toDelivery) };
      } finally {
        // Removes the wish's text from a prompt that is still open.
        await resolver.cancelPrompt(prompt.id).catch(() => {});
      }
    },
  };
}

/** Maps the URI of a standard category to its name. */
function normalizeCategory(declared: string): string {
  return STANDARD_CATEGORIES.find((category) => isCategory(declared, category)) ?? declared;
}
