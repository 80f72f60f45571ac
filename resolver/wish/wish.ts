import { isAbsent, parseLanguage, type Query } from "../../discovery/registry/query.ts";
import { getErrorMessage } from "../../schemas/rules/errors.ts";
import { HOUR, limits } from "../../schemas/rules/limits.ts";
import { isObject } from "../../schemas/rules/shape.ts";
import { quoteText, sanitizeText } from "../../schemas/rules/text.ts";
import { tryParseJson } from "../../util/try-parse-json.ts";
import { Refusal } from "../intents/refusal.ts";
import { type Amount, parseAmount, parseCurrency } from "./parse-amount.ts";
import { parseDateCandidates } from "./parse-date.ts";

/** What a person is looking for. It contains no contact data: the holder asks for that on its own consent page. */
export interface Wish {
  statement: string;
  /** A language tag such as `sk`. */
  language?: string;
  /** YYYY-MM-DD */
  buyBy?: string;
  niceToHave?: string;
  /** The maximum price, which the holder does not show to sellers. Requires `currency`. */
  hiddenLimit?: number;
  /** ISO 4217, such as `EUR`. */
  currency?: string;
}

/** Digits that form a valid phone number but may be a price or a model name. */
export interface AmbiguousNumber {
  field: "statement" | "niceToHave";
  /** UTF-16 offsets into `wish[field]`; `end` is exclusive. */
  start: number;
  end: number;
  text: string;
}

/** The person's time zone is unknown, so a date is past only when it has ended in UTC-12. */
const MAX_UTC_OFFSET_MS = 12 * HOUR;
const CONTACT_DATA_ADVICE = "the holder asks for contact data on its own consent page";

/**
 * Converts raw arguments from a model or a form to the wish that is shown and sent. Parsing the result again returns an
 * equal wish. Throws a `Refusal` if a field is invalid or contains contact data.
 */
export async function parseWish(
  input: unknown,
  query: Pick<Query, "country" | "language">,
  now: number = Date.now(),
): Promise<Wish> {
  const fields = isObject(input) ? input : {};
  const statement = parseText("statement", fields.statement);
  if (!statement) throw createInvalidWishError("statement is empty");
  const niceToHave = parseText("niceToHave", joinList(fields.niceToHave));
  await findAmbiguousNumbers({ statement, niceToHave }, query.country);

  const language = parseWishLanguage(parseText("language", fields.language) ?? query.language);
  const buyBy = parseText("buyBy", fields.buyBy);
  return {
    statement,
    ...(language && { language }),
    ...(buyBy && { buyBy: parseBuyBy(buyBy, language, now) }),
    ...(niceToHave && { niceToHave }),
    ...parseHiddenLimit(fields.hiddenLimit, fields.currency),
  };
}

/** Returns the numbers that the person must confirm as `not-phone`. Throws a `Refusal` for definite contact data. */
export async function findAmbiguousNumbers(wish: Wish, country: string): Promise<AmbiguousNumber[]> {
  // Loaded on first use, because libphonenumber would delay the start of the proxy.
  const { detectContactData } = await import("./contact-data.ts");
  return (["statement", "niceToHave"] as const).flatMap((field) => {
    const text = wish[field] ?? "";
    const result = detectContactData(text, country.trim().toUpperCase());
    if (result.kind === "clean") return [];
    if (result.kind === "ambiguous") {
      return result.spans.map(({ start, end }) => ({ field, start, end, text: text.slice(start, end) }));
    }
    const description =
      result.kind === "email"
        ? "an e-mail address"
        : `a phone number (${quoteText(text.slice(result.span.start, result.span.end))})`;
    const message = `The ${field} contains ${description}, so nothing was sent. Remove it: ${CONTACT_DATA_ADVICE}.`;
    throw new Refusal(`contact-${result.kind}`, message);
  });
}

/** The error for an ambiguous wish that the person has not confirmed. */
export function createAmbiguousNumberRefusal(numbers: AmbiguousNumber[]): Refusal {
  return new Refusal(
    "contact-phone",
    `The wish contains ${formatAmbiguousNumbers(numbers)}, which may be a phone number, so nothing was sent. ` +
      `The person must confirm in the prompt that it is not one. Otherwise remove it: ${CONTACT_DATA_ADVICE}.`,
  );
}

export function formatAmbiguousNumbers(numbers: AmbiguousNumber[]): string {
  return [...new Set(numbers.map(({ text }) => quoteText(text)))].join(" and ");
}

/** Sanitizes the text as the prompt does, so that no invisible character is sent. */
function parseText(field: string, value: unknown): string | undefined {
  if (isAbsent(value)) return undefined;
  if (typeof value !== "string") throw createInvalidWishError(`${field} must be text`);
  if (value.length > limits.holderTextLength) {
    throw createInvalidWishError(`${field} is longer than ${limits.holderTextLength} characters`);
  }
  const text = sanitizeText(value, limits.holderTextLength);
  return isAbsent(text) ? undefined : text;
}

/** Models pass a list as an array or as its JSON text. */
function joinList(value: unknown): unknown {
  const list = typeof value === "string" ? tryParseJson(value) : value;
  if (!Array.isArray(list) || list.some(isObject)) return value;
  const items = list.filter((item) => !isAbsent(item));
  return items.map((item) => String(item).trim()).join(", ");
}

function parseWishLanguage(text: string | undefined): string | undefined {
  try {
    return text && parseLanguage(text);
  } catch (error) {
    throw new Refusal("bad-wish", `The wish was not sent. ${getErrorMessage(error)}`);
  }
}

function parseBuyBy(text: string, language: string | undefined, now: number): string {
  const createDateError = (reason: string) => createInvalidWishError(`buyBy ${quoteText(text)} ${reason}`, "bad-date");
  const [date, alternativeDate] = parseDateCandidates(text, language);
  if (!date) throw createDateError("is not a calendar date; expected YYYY-MM-DD");
  if (alternativeDate) throw createDateError(`is ambiguous; pass ${date} or ${alternativeDate}`);
  const today = new Date(now - MAX_UTC_OFFSET_MS).toISOString().slice(0, 10);
  if (date < today) throw createDateError(`is in the past; today is ${new Date(now).toISOString().slice(0, 10)}`);
  return date;
}

function parseHiddenLimit(rawLimit: unknown, rawCurrency: unknown): Pick<Wish, "hiddenLimit" | "currency"> {
  if (isAbsent(rawLimit)) return {};
  const limit: Amount | undefined =
    typeof rawLimit === "number" ? { amount: rawLimit } : parseAmount(parseText("hiddenLimit", rawLimit) ?? "");
  if (!limit || !Number.isFinite(limit.amount) || limit.amount <= 0) {
    throw createInvalidWishError("hiddenLimit must be a number above zero");
  }
  const currencyText = parseText("currency", rawCurrency);
  const currency = currencyText ? parseCurrency(currencyText) : limit.currency;
  if (!currency) throw createInvalidWishError("hiddenLimit needs a currency, as an ISO 4217 code such as EUR or CZK");
  if (limit.currency && limit.currency !== currency) {
    throw createInvalidWishError(`hiddenLimit is in ${limit.currency}, but currency is ${currency}`);
  }
  return { hiddenLimit: limit.amount, currency };
}

function createInvalidWishError(reason: string, code: "bad-wish" | "bad-date" = "bad-wish"): Refusal {
  return new Refusal(code, `The wish was not sent: ${reason}.`);
}
