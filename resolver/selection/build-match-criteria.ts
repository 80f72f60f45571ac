import type { MatchCriteria } from "../../discovery/registry/match-criteria.ts";
import type { Query } from "../../discovery/registry/query.ts";
import { IstoError } from "../../schemas/rules/errors.ts";
import { CONSENT_LINK, SEARCH_TOOL } from "../../schemas/rules/protocol.ts";
import { quoteText } from "../../schemas/rules/text.ts";
import type { Purpose } from "./prompt.ts";

const REQUIREMENTS: Record<Purpose, Pick<MatchCriteria, "profile" | "tool">> = {
  choose: {},
  publish: { profile: CONSENT_LINK },
  search: { profile: CONSENT_LINK, tool: SEARCH_TOOL },
};

export function buildMatchCriteria(query: Query, purpose: Purpose): MatchCriteria {
  if (!Object.hasOwn(REQUIREMENTS, purpose)) {
    throw new IstoError("input", `purpose must be choose, publish or search; received ${quoteText(String(purpose))}.`);
  }
  return { ...query, ...REQUIREMENTS[purpose] };
}
