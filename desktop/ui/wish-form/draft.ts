import type { Query } from "../../../discovery/registry/query.ts";
import { parseAmount } from "../../../resolver/wish/parse-amount.ts";
import type { Wish } from "../../../resolver/wish/wish.ts";

/** The compose form's fields, as typed. */
export const EMPTY_DRAFT = { statement: "", niceToHave: "", limit: "", currency: "", buyBy: "" };
export type Draft = typeof EMPTY_DRAFT;

export function toDraft({ statement, niceToHave = "", buyBy = "", currency = "", hiddenLimit }: Wish): Draft {
  return { statement, niceToHave, buyBy, currency, limit: hiddenLimit === undefined ? "" : formatLimit(hiddenLimit) };
}

export function getCurrency({ currency }: Draft, { country }: Query): string {
  return currency || (country === "CZ" ? "CZK" : "EUR");
}

/** Stores the currency together with the amount, so that a later change of country does not reinterpret it. */
export function withLimit(draft: Draft, limit: string, query: Query): Draft {
  return { ...draft, limit, currency: parseAmount(limit)?.currency ?? getCurrency(draft, query) };
}

/** Removes a contradicting currency from the limit's text. */
export function withCurrency(draft: Draft, currency: string): Draft {
  const parsed = parseAmount(draft.limit);
  if (!parsed?.currency) return { ...draft, currency };
  return { ...draft, currency, limit: formatLimit(parsed.amount) };
}

export function hasInvalidLimit({ limit }: Draft): boolean {
  return limit.trim() !== "" && !parseAmount(limit)?.amount;
}

export function toWish(draft: Draft, query: Query): Wish {
  const { statement, niceToHave, buyBy } = draft;
  const hiddenLimit = parseAmount(draft.limit)?.amount;
  return { statement, niceToHave, buyBy, ...(hiddenLimit && { hiddenLimit, currency: getCurrency(draft, query) }) };
}

/** Returns a text that `parseAmount` parses to exactly `amount`. */
function formatLimit(amount: number): string {
  const text = amount.toLocaleString("en", { useGrouping: false, maximumSignificantDigits: 21 });
  // One decimal is padded as in a price. Three are padded because `12.345` would be parsed as 12345.
  return /\.(\d|\d{3})$/.test(text) ? `${text}0` : text;
}
