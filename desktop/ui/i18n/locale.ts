import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Query } from "../../../discovery/registry/query.ts";
import { getPrimarySubtag } from "../../../schemas/rules/language-tags.ts";
import { DAY, HOUR, MINUTE } from "../../../schemas/rules/limits.ts";
import { cs } from "./cs.ts";
import { en, type Messages } from "./en.ts";
import { sk } from "./sk.ts";

const MESSAGES = new Map(Object.entries({ sk, cs, en }));
const TIME_UNITS = [
  ["day", DAY],
  ["hour", HOUR],
  ["minute", MINUTE],
] as const;

export interface Locale {
  language: string;
  t: Messages;
  formatCountry(code: string): string;
  formatLanguage(tag: string): string;
  formatCategory(category: string): string;
  /** Formats the category and the country. */
  formatScope(query: Query): string;
  formatHosts(holders: { host: string }[]): string;
  /** Never rounds, because the person must see the value that is sent. */
  formatAmount(amount: number, currency?: string): string;
  formatDate(isoDate: string): string;
  formatRelativeTime(isoTime: string): string;
}

/** Uses the first supported language of `languageTags`, or English. */
export function createLocale(languageTags: readonly string[]): Locale {
  const language = languageTags.map(getPrimarySubtag).find((tag) => MESSAGES.has(tag)) ?? "en";
  const t = MESSAGES.get(language) ?? en;
  const relativeTimeFormat = new Intl.RelativeTimeFormat(language);
  const formatCountry = createNameFormatter(language, "region");
  const formatCategory = (category: string): string =>
    category === "vehicle" || category === "property" ? t.categories[category] : category;
  return {
    language,
    t,
    formatCountry,
    formatCategory,
    formatLanguage: createNameFormatter(language, "language"),
    formatScope: ({ country, category }) => `${formatCategory(category)} · ${formatCountry(country)}`,
    formatHosts: (holders) => new Intl.ListFormat(language).format(holders.map(({ host }) => host)),
    formatAmount: (amount, currency = "") =>
      `${amount.toLocaleString(language, { maximumFractionDigits: 20 })}\u00a0${currency}`.trim(),
    formatDate: (isoDate) => new Date(isoDate).toLocaleDateString(language, { dateStyle: "long", timeZone: "UTC" }),
    formatRelativeTime(isoTime) {
      const ageMs = Date.now() - Date.parse(isoTime);
      const [unit, unitMs] = TIME_UNITS.find(([, durationMs]) => ageMs >= durationMs) ?? [];
      return unit && unitMs ? relativeTimeFormat.format(-Math.floor(ageMs / unitMs), unit) : t.justNow;
    },
  };
}

function createNameFormatter(language: string, type: "region" | "language"): (code: string) => string {
  const displayNames = new Intl.DisplayNames(language, { type });
  return (code) => {
    try {
      return displayNames.of(code) ?? code;
    } catch {
      // A holder may declare a tag that Intl rejects.
      return code;
    }
  };
}

export const LocaleContext = createContext(createLocale([]));

export function useLocale(): Locale {
  return useContext(LocaleContext);
}
