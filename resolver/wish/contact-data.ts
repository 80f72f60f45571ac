import { containsEmailAddress } from "./email-address.ts";
import { foldText, overlaps, type Span } from "./fold-text.ts";
import { findPhoneNumbers } from "./phone-numbers.ts";

/** `ambiguous`: the text contains valid phone numbers that may be prices or model names. Spans refer to the input. */
export type ContactDataResult =
  { kind: "clean" } | { kind: "email" } | { kind: "phone"; span: Span } | { kind: "ambiguous"; spans: Span[] };

/** `country` is an ISO 3166-1 code in upper case, and determines how national phone numbers are read. */
export function detectContactData(input: string, country: string): ContactDataResult {
  const { text, toOriginalSpan } = foldText(input);
  if (containsEmailAddress(text)) return { kind: "email" };

  const matches = findPhoneNumbers(text, country);
  const [contactSpan] = mergeSpans(matches.filter(({ classification }) => classification === "contact"));
  if (contactSpan) return { kind: "phone", span: toOriginalSpan(contactSpan) };
  return matches.length > 0 ? { kind: "ambiguous", spans: mergeSpans(matches).map(toOriginalSpan) } : { kind: "clean" };
}

function mergeSpans(spans: Span[]): Span[] {
  const mergedSpans: Span[] = [];
  for (const { start, end } of spans.toSorted((first, second) => first.start - second.start)) {
    const previous = mergedSpans.at(-1);
    if (previous && overlaps(previous, { start, end })) previous.end = Math.max(previous.end, end);
    else mergedSpans.push({ start, end });
  }
  return mergedSpans;
}
