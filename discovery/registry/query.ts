import { suggestCountryCode, suggestLanguageCode } from "../../schemas/rules/code-corrections.ts";
import { IstoError } from "../../schemas/rules/errors.ts";
import { getPrimarySubtag } from "../../schemas/rules/language-tags.ts";
import { limits } from "../../schemas/rules/limits.ts";
import { isObject } from "../../schemas/rules/shape.ts";
import { quoteText, sanitizeText } from "../../schemas/rules/text.ts";
import { findCountryCode, findLanguageCode } from "./locale-names.ts";

export interface Query {
  /** An ISO 3166-1 alpha-2 code, such as `SK`. */
  country: string;
  /** `vehicle`, `property` or a URI. */
  category: string;
  /** A BCP 47 tag, such as `sk`. */
  language?: string;
}

const LANGUAGE_TAG = /^[a-z]{2,3}([-_][a-z0-9]{1,8})*$/i;

/** Validates an untrusted query and returns its canonical form. */
export function parseQuery(input: unknown): Query {
  const fields = isObject(input) ? input : {};
  const country = parseCountry(fields.country);
  const category = parseCategory(fields.category);
  const language = parseTextField("language", fields.language);
  return language ? { country, category, language: parseLanguage(language) } : { country, category };
}

export function describeQuery({ country, category, language }: Query): string {
  return `${category} in ${country}${language ? `, language ${language}` : ""}`;
}

/** Whether `value` is one of the placeholders that models and HTML forms pass for an omitted argument. */
export function isAbsent(value: unknown): boolean {
  return typeof value === "string" ? /^(null|undefined|none)?$/i.test(value.trim()) : (value ?? null) === null;
}

export function parseCountry(value: unknown): string {
  const text = parseTextField("country", value);
  const suggestion = suggestCountryCode(text);
  if (suggestion) {
    throw new IstoError("input", `${quoteText(text)} is not an ISO 3166-1 country code: use ${suggestion}.`);
  }
  const country = /^[a-z]{2}$/i.test(text) ? text.toUpperCase() : findCountryCode(text);
  if (country) return country;
  throw new IstoError("input", `${quoteText(text)} is not a country code: expected two letters, such as SK or CZ.`);
}

export function parseCategory(value: unknown): string {
  const text = parseTextField("category", value);
  if (!text) throw new IstoError("input", "The category is missing: expected vehicle, property or a URI.");
  return text.toLowerCase();
}

export function parseLanguage(text: string): string {
  const language = LANGUAGE_TAG.test(text) ? getPrimarySubtag(text) : findLanguageCode(text);
  if (!language) {
    throw new IstoError("input", `${quoteText(text)} is not a language code: expected one such as sk, cs or en.`);
  }
  const suggestion = suggestLanguageCode(language);
  if (suggestion) {
    throw new IstoError("input", `${quoteText(text)} names a country, not a language: use ${suggestion}.`);
  }
  // Intl maps an ISO 639-2 code such as `slk` to its two-letter equivalent.
  return language.length === 3 ? new Intl.Locale(language).language : language;
}

function parseTextField(name: string, value: unknown): string {
  if (isAbsent(value)) return "";
  if (typeof value !== "string") throw new IstoError("input", `The ${name} must be text; received ${typeof value}.`);
  return sanitizeText(value, limits.nameLength);
}
