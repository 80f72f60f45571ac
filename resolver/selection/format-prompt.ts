import type { Holder } from "../../discovery/registry/result.ts";
import { limits } from "../../schemas/rules/limits.ts";
import { sanitizeText } from "../../schemas/rules/text.ts";
import { formatAmbiguousNumbers, type Wish } from "../wish/wish.ts";
import type { Confirmation, Prompt, Warning } from "./prompt.ts";

// The text of a prompt, for the terminal and for an agent app's form.

export const PROMPT_NOTICE =
  "The order is random. A listing is not a certification, and each name is the holder's own claim.";

const WARNING_MESSAGES: Record<Warning, string> = {
  "look-alike": "its name looks like another holder's, so check the host",
  "stale-check": "not checked for over two days",
};

/** Returns one line for the host and operator, one for the languages and check time, and one per warning. */
export function formatHolderLines(holder: Holder & { warnings?: Warning[] }): string[] {
  const { host, operator, languages, checkedAt, warnings = [] } = holder;
  const checkTime = checkedAt
    ? `checked ${new Date(checkedAt).toISOString().slice(0, 16).replace("T", " ")} UTC`
    : "no check known";
  return [
    `${host} · calls itself ${JSON.stringify(operator)}`,
    languages.length > 0 ? `${sanitizeText(languages.join(", "), 40)} · ${checkTime}` : checkTime,
    ...warnings.map((warning) => `Warning: ${WARNING_MESSAGES[warning]}`),
  ];
}

export function formatHolderLine(holder: Holder & { warnings?: Warning[] }): string {
  return formatHolderLines(holder).join(" · ");
}

/** Returns one line for each field that will be sent. No value is truncated. */
export function formatWishLines({ statement, niceToHave, buyBy, hiddenLimit, currency, language }: Wish): string[] {
  const valuesByLabel = {
    Wish: statement,
    "Nice to have": niceToHave,
    "Buy by": buyBy,
    "Hidden limit": hiddenLimit === undefined ? undefined : `${hiddenLimit} ${currency ?? ""}`,
    Language: language,
  };
  return Object.entries(valuesByLabel).flatMap(([label, value]) =>
    value ? `${label}: ${sanitizeText(value, limits.requestBodyBytes)}` : [],
  );
}

/** Returns the statement that the person confirms, as the label of a checkbox. */
export function formatConfirmationLabel({ ambiguousNumbers = [] }: Prompt, confirmation: Confirmation): string {
  if (confirmation === "resend") return "Send it again, although it may have arrived already";
  return `Not a phone number: ${formatAmbiguousNumbers(ambiguousNumbers)}`;
}
