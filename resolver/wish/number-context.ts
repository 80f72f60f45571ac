import { findSpans, overlaps, type Span } from "./fold-text.ts";

/** What the surrounding text suggests about a span of digits. */
export interface NumberContext {
  /** Whether the span overlaps a year, date, time, postcode, decimal or round amount. */
  overlapsQuantity(span: Span): boolean;
  /** Whether a unit, a currency, or a word for a price, model or identifier is adjacent to the span. */
  hasNonPhoneLabel(span: Span): boolean;
  /** Whether a word such as "tel" or "call" directly precedes the span. */
  hasPhoneLabel(span: Span): boolean;
  isNearPhoneWord(span: Span): boolean;
  /** Whether the span is part of a well-formed vehicle identification number that is labeled "VIN". */
  isInVin(span: Span): boolean;
}

const CONTEXT_LENGTH = 40;

const YEAR = String.raw`(?:19|20)\d\d`;
const TIME = String.raw`[0-2]?\d[.:][0-5]\d`;
const CURRENCY = String.raw`[€$£]|(?:eur(?:o|os|a|ov)?|czk|kc|korun[ay]?|usd|gbp|huf|ft|pln|zl)\b`;
const UNIT = String.raw`${CURRENCY}|[,.]-|m[²³]|(?:km|kilomet\w+|mi|miles|m2|sqm|sq|ha|kw|hp|ccm|cm3?|mm|kg|tis|mil)\b`;

const QUANTITY_PATTERNS = [
  String.raw`\b(?:[0-3]?\d[./-] ?){0,2}${YEAR}\b`,
  String.raw`\b${YEAR}-[01]\d-[0-3]\d\b`,
  String.raw`\b${TIME} ?- ?${TIME}\b|\b[0-2]?\d:[0-5]\d\b`,
  // Slovak and Czech postcodes. `041 56 23 456` is a phone number, but `041 56 23 000` is a postcode and a price.
  String.raw`\b\d{3} \d\d\b(?! \d\d (?!000)\d{2,3}\b(?! ?(?:${UNIT})))`,
  String.raw`\b0\d{4}(?= (?:\d+ ?000|\d{4,5})\b)`,
  String.raw`(?<![\d.,])[1-9]\d?[.,]\d+(?![.,]?\d)`,
  String.raw`(?<!\d)[1-9]\d{0,2}(?:(?:[ .,]\d{3})?[ .,]\d00|\d*00)(?!\d)`,
  String.raw`(?<!\d)[1-9]\d{0,2}(?:[ .,]?\d{3}){0,2} ?(?:${UNIT})`,
].map((source) => new RegExp(source, "g"));

const PRICE_WORD = String.raw`do|od|za|az|max\w*|min|cen[aouy]+|rozpoc\w+|okolo|kolem|cca|budget|price|to|under|below|around`;
const IDENTIFIER_WORD = String.raw`inzerat\w*|ponuk[ay]|nabidk[ay]|listing|advert|ad|mls|id|ref|ico|dic|parcel\w*|oem|die?lu?|part`;
const CAR_MAKE =
  "abarth|bmw|ferrari|fiat|jawa|lexus|mazda|mercedes|peugeot|porsche|rover|saab|scania|skoda|tatra|volvo|zetor|model[sy]?";
const NON_PHONE_PREFIX = new RegExp(
  [
    String.raw`(?<!\d ?)(?:${CURRENCY}) ?$`,
    String.raw`\b(?:${PRICE_WORD})[.:]? $`,
    String.raw`\b(?:${IDENTIFIER_WORD})[ .:#]*(?:(?:c|cislo|no|number)[ .:]*)?$`,
    String.raw`\b(?:${CAR_MAKE})(?: [a-z]{1,2})? $`,
    // The path of a link, or the middle of an alphanumeric code.
    String.raw`(?<!\b(?:wa|t)\.me)(?<=[a-z])/$|\d[a-z]+$`,
  ].join("|"),
);
const NON_PHONE_SUFFIX = new RegExp(`^ ?(?:${UNIT})`);

const PHONE_WORD = [
  String.raw`tel|telefon\w*|t\. ?c|mob|mobil[eu]?|sms|whats ?app\w*|viber\w*|kontakt(?:uj\w*|ovat)?|(?:moje|na) cisl[oe]|pevna`,
  String.raw`(?:za)?vol(?:aj|ej|at)\w*|(?:na)?piste|ozv[ie]te|call|ring|text|(?:tele)?phone|cell|contact|reach me|my number`,
].join("|");
const PHONE_MARKER = `(?:(?<![a-z])(?:${PHONE_WORD})(?![a-z])|[☎📞📱])`;
const FILLER = String.raw`[ .:=(-]|\b(?:m[ei]|mne|us|na|on|at|is|je|c|cislo|number|no|prosim|please)\b`;
const PHONE_LABEL = new RegExp(`${PHONE_MARKER}(?:${FILLER}){0,8}$`, "u");
const PHONE_MARKERS = new RegExp(PHONE_MARKER, "gu");

const LABELED_VIN = /(?<=\bvin\b[ .:#-]{0,3})[a-hj-npr-z][a-hj-npr-z\d]{16}(?!\d)/g;

export function createNumberContext(foldedText: string): NumberContext {
  const quantities = QUANTITY_PATTERNS.flatMap((pattern) => findSpans(foldedText, pattern));
  const phoneMarkers = findSpans(foldedText, PHONE_MARKERS);
  const vins = findSpans(foldedText, LABELED_VIN);
  const getTextBefore = ({ start }: Span): string => foldedText.slice(Math.max(0, start - CONTEXT_LENGTH), start);
  return {
    overlapsQuantity: (span) => quantities.some((quantity) => overlaps(quantity, span)),
    hasNonPhoneLabel: (span) =>
      NON_PHONE_PREFIX.test(getTextBefore(span)) || NON_PHONE_SUFFIX.test(foldedText.slice(span.end)),
    hasPhoneLabel: (span) => PHONE_LABEL.test(getTextBefore(span)),
    isNearPhoneWord: ({ start, end }) =>
      phoneMarkers.some((marker) => overlaps(marker, { start: start - CONTEXT_LENGTH, end: end + CONTEXT_LENGTH })),
    isInVin: (span) => vins.some((vin) => vin.start <= span.start && span.end <= vin.end),
  };
}
