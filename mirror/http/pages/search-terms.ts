import { domainToUnicode } from "node:url";
import { parseHost } from "../../../schemas/rules/hosts.ts";
import { sanitizeText } from "../../../schemas/rules/text.ts";
import { foldAccents } from "../../../util/fold-accents.ts";

/**
 * The alternative substrings to search for, from the `q` parameter; empty if there is no search. Text that parses as a
 * host or a URL may be an operator's name too, so both readings are searched.
 */
export function parseSearchTerms(query: URLSearchParams): string[] {
  const input = query.get("q") ?? "";
  const text = foldAccents(sanitizeText(input));
  if (!text) return [];
  try {
    return [text, parseHost(input).replace(/^www\./, "")];
  } catch {
    return [text];
  }
}

/** The text that search terms are matched against. An internationalized host appears in both of its forms. */
export function buildSearchText(host: string, operatorName = ""): string {
  const unicodeHost = host.includes("xn--") ? domainToUnicode(host) : "";
  return unicodeHost || operatorName ? `${host}\n${foldAccents(`${unicodeHost}\n${operatorName}`)}` : host;
}

export function matchesSearchTerms(searchText: string, terms: string[]): boolean {
  return terms.length === 0 || terms.some((term) => searchText.includes(term));
}
