import { getPrimarySubtag } from "./language-tags.ts";

// Common incorrect codes, mapped to the intended ISO 3166-1 and ISO 639-1 codes.
const COUNTRY_CORRECTIONS = new Map([
  ["UK", "GB"],
  ["EL", "GR"],
  ["CS", "CZ"],
]);
const LANGUAGE_CORRECTIONS = new Map([
  ["cz", "cs"],
  ["at", "de"],
  ["cn", "zh"],
  ["dk", "da"],
  ["gb", "en"],
  ["gr", "el"],
  ["jp", "ja"],
  ["ua", "uk"],
]);

/** Returns `GB` for `UK`, or `undefined` if `code` has no known correction. */
export function suggestCountryCode(code: string): string | undefined {
  return COUNTRY_CORRECTIONS.get(code.toUpperCase());
}

/** Returns `cs` for `cz` or `cz-CZ`, or `undefined` if `tag` has no known correction. */
export function suggestLanguageCode(tag: string): string | undefined {
  return LANGUAGE_CORRECTIONS.get(getPrimarySubtag(tag));
}
