import { foldAccents } from "../../util/fold-accents.ts";

export interface Amount {
  amount: number;
  /** ISO 4217, if the text named a currency. */
  currency?: string;
}

const CURRENCY_NAMES: [pattern: RegExp, code: string][] = [
  [/^(€|eur(os?|a|ov)?)$/, "EUR"],
  [/^(kc|korun[ay]?)$/, "CZK"],
  [/^£$/, "GBP"],
  [/^(us)?\$$/, "USD"],
  [/^z[lł]$/, "PLN"],
  [/^ft$/, "HUF"],
];

/** A leading currency, the number, a `,-` suffix, a multiplier and a trailing currency. */
const AMOUNT = /^([^\d\s.,+-]*) ?(\d(?:[\d .,'’]*\d)?)(?:[.,] ?[-–—]{1,2})? ?(?:(k|tis(?:ic)?|m|mil)\b\.?)? ?(\D*)$/;
/** Thousands groups with one repeated separator, then decimals after a different separator. */
const GROUPED_NUMBER = /^(?<integer>[1-9]\d{0,2}([ .,'’])\d{3}(?:\2\d{3})*)(?:(?!\2)[.,](?<fraction>\d+))?$/;
const PLAIN_NUMBER = /^(?<integer>0|[1-9]\d*)(?:[.,](?<fraction>\d+))?$/;

/** Parses an amount as people type it: `15.000`, `15 000 €`, `15000,-`, `9,5`, `1,2 mil. Kč`. Runs in browsers too. */
export function parseAmount(text: string): Amount | undefined {
  const normalized = foldAccents(text).replace(/\s+/g, " ").trim();
  const [, prefix, digits = "", multiplier, suffix] = AMOUNT.exec(normalized) ?? [];
  // Before a multiplier, the separator of `1.250 mil` is a decimal separator.
  const patterns = multiplier ? [PLAIN_NUMBER, GROUPED_NUMBER] : [GROUPED_NUMBER, PLAIN_NUMBER];
  const { integer, fraction = "0" } = patterns.map((pattern) => pattern.exec(digits)).find(Boolean)?.groups ?? {};
  if (!integer || (prefix && suffix)) return undefined;

  const exponent = multiplier ? (multiplier.startsWith("m") ? 6 : 3) : 0;
  const amount = Number(`${integer.replace(/\D/g, "")}.${fraction}e${exponent}`);
  const currencyText = prefix || suffix;
  if (!currencyText) return { amount };
  const currency = parseCurrency(currencyText);
  return currency ? { amount, currency } : undefined;
}

/** Returns the ISO 4217 code for a code in any case, a symbol or a common name. */
export function parseCurrency(text: string): string | undefined {
  const name = foldAccents(text).trim();
  const code = CURRENCY_NAMES.find(([pattern]) => pattern.test(name))?.[1] ?? name.toUpperCase();
  return Intl.supportedValuesOf("currency").includes(code) ? code : undefined;
}
