import {
  createInvalidResult,
  type DescriptorResult,
  parseDescriptor,
} from "../../discovery/descriptor/parse-descriptor.ts";
import type { Problem } from "../../schemas/rules/problems.ts";
import { CONSENT_LINK, PROTOCOL_VERSION } from "../../schemas/rules/protocol.ts";

/** The values for a new descriptor, from options and interactive answers. */
export interface DescriptorDraft {
  host?: string;
  operator?: string;
  contact?: string;
  url?: string;
  country?: string[];
  category?: string[];
  language?: string[];
  mcpRegistryName?: string;
  terms: string;
}

/** Parses a draft as the registry would, but treats a probable typo such as `UK` as a problem. */
export function parseDraft(draft: DescriptorDraft): DescriptorResult {
  const server = {
    url: draft.url ?? `https://${draft.host}/mcp`,
    binding: "mcp",
    profiles: [CONSENT_LINK],
    countries: draft.country,
    categories: draft.category,
    languages: draft.language,
    mcpRegistryName: draft.mcpRegistryName,
  };
  const descriptor = {
    version: PROTOCOL_VERSION,
    operator: { name: draft.operator, contact: draft.contact },
    servers: [server],
    registry: { listing: "requested", terms: draft.terms },
  };
  const result = parseDescriptor(Buffer.from(JSON.stringify(descriptor)), draft.host);
  const typos = result.kind === "valid" ? result.warnings.filter(({ code }) => code === "unlikely-code") : [];
  return typos.length > 0 ? createInvalidResult(typos) : result;
}

/** Finds the problems of an incomplete draft. Placeholders complete it, because typos are found only in a valid one. */
export function findDraftProblems(draft: DescriptorDraft): Problem[] {
  const result = parseDraft({
    operator: "-",
    contact: "-",
    country: ["SK"],
    category: ["vehicle"],
    language: ["sk"],
    ...draft,
  });
  return result.kind === "unusable" ? result.problems : [];
}
