import { iso31661Alpha3ToAlpha2 } from "iso-3166/1-a3-to-1-a2.js";
import { foldAccents } from "../../util/fold-accents.ts";

/** A name is looked up in these languages, and then in the language of each country or language itself. */
const COMMON_LOCALES = ["en", "sk", "cs"];

/** Names in common use that CLDR does not list. */
const COUNTRY_ALIASES = new Map([
  ["czech republic", "CZ"],
  ["ceska republika", "CZ"],
  ["slovak republic", "SK"],
  ["slovenska republika", "SK"],
  ["great britain", "GB"],
  ["united states of america", "US"],
]);
const LANGUAGE_ALIASES = new Map([
  ["cesky", "cs"],
  ["slovensky", "sk"],
  ["anglicky", "en"],
]);

const LETTERS = [..."abcdefghijklmnopqrstuvwxyz"];

const getCountryIndex = memoizeIndex("region", () => Object.values(iso31661Alpha3ToAlpha2));
const getLanguageIndex = memoizeIndex("language", () =>
  LETTERS.flatMap((first) => LETTERS.map((second) => first + second)).filter(
    (code) => new Intl.Locale(code).language === code,
  ),
);

/** Returns the ISO 3166-1 alpha-2 code for an alpha-3 code or a name: `SK` for `SVK`, `Slovakia` or `Slovensko`. */
export function findCountryCode(text: string): string | undefined {
  const name = foldAccents(text);
  return iso31661Alpha3ToAlpha2[text.toUpperCase()] ?? COUNTRY_ALIASES.get(name) ?? getCountryIndex().get(name);
}

/** Returns the ISO 639-1 code for a language's name: `sk` for `Slovak` or `slovenčina`. */
export function findLanguageCode(text: string): string | undefined {
  const name = foldAccents(text);
  return LANGUAGE_ALIASES.get(name) ?? getLanguageIndex().get(name);
}

/** The index from folded name to code is built on first use, because most queries contain only codes. */
function memoizeIndex(type: "region" | "language", listCodes: () => string[]): () => Map<string, string> {
  let index: Map<string, string> | undefined;
  return () => (index ??= buildIndex(type, listCodes()));
}

function buildIndex(type: "region" | "language", codes: string[]): Map<string, string> {
  const createDisplayNames = (locale: string) => new Intl.DisplayNames([locale, "en"], { type, fallback: "none" });
  const getNativeLanguage = (code: string): string =>
    type === "language" ? code : new Intl.Locale("und", { region: code }).maximize().language;
  const index = new Map<string, string>();
  const addName = (displayNames: Intl.DisplayNames, code: string): void => {
    const name = foldAccents(displayNames.of(code) ?? "");
    if (name && !index.has(name)) index.set(name, code);
  };
  for (const displayNames of COMMON_LOCALES.map(createDisplayNames))
    for (const code of codes) addName(displayNames, code);
  for (const code of new Set(index.values())) addName(createDisplayNames(getNativeLanguage(code)), code);
  return index;
}
