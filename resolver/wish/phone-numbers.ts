import {
  getExampleNumber,
  isPossiblePhoneNumber,
  isSupportedCountry,
  type PhoneNumber,
  parsePhoneNumberFromString,
} from "libphonenumber-js/min";
import mobileExamples from "libphonenumber-js/mobile/examples";
import { type DigitGroup, type DigitSequence, listDigitSequences } from "./digit-sequences.ts";
import type { Span } from "./fold-text.ts";
import { createNumberContext, type NumberContext } from "./number-context.ts";

// A price of "725 500 000" is also a valid Czech mobile number. So valid numbers are found first, and the context only
// decides between `contact` and `ambiguous`: no adjacent word or unit makes a conventionally grouped number clean.

export type PhoneClassification = "contact" | "ambiguous";

export interface PhoneNumberMatch extends Span {
  classification: PhoneClassification;
}

interface ClassificationInput {
  text: string;
  country: string;
  context: NumberContext;
}

/** National numbers of these countries are recognized in every query: people search across their shared border. */
const DEFAULT_COUNTRIES = ["CZ", "SK"];
const DEFAULT_DIGIT_COUNT = 9;
/** Without the trunk prefix. */
const MAX_SIGNIFICANT_DIGIT_COUNT = 11;

/** Conventional in addition to the grouping that libphonenumber formats. */
const COMMON_GROUPING = /^(?:\d+|(?:1-)+1|3-3-[2-4]|3-2-2-2|2-3-2-2|2-2-2-[23]|3-[679]|6-3|3-3-3-3)$/;
const TRUNK_GROUPING = /^(?:4-3-[34]|4-2-2-2|[23]-4-4|3-3-2-2|3-2-2-3|2-3-3-2|2-8|3-8|4-[678]|5-6|5-3-3|2-2-2-2-2)$/;
/** `(415) 555-0132` and `415-555-0132` are North American numbers in any query. */
const NORTH_AMERICAN_FORMAT = /^\d{3}(?:\) ?|[-.])\d{3}[-.]\d{4}$/;
/** Round amounts that share their thousands, as in `300-400 000`. The mixed separators are no phone notation. */
const THOUSANDS_RANGE = /^([1-9]\d[05]) ?[-/] ?([1-9]\d[05])[ .,]000$/;
/** After a digit, as in the flat layout `3+1`, a plus sign needs a country code of at least two digits. */
const PLUS_PREFIX = /(?<!\d ?)\+ ?\(?$/;

/** Finds the phone numbers in text from `foldText`. `country` determines how national numbers are read. */
export function findPhoneNumbers(text: string, country: string): PhoneNumberMatch[] {
  const input = { text, country, context: createNumberContext(text) };
  return listDigitSequences(text).flatMap((sequence) => {
    const classification = classifySequence(sequence, input);
    return classification ? { start: sequence.start, end: sequence.end, classification } : [];
  });
}

function classifySequence(sequence: DigitSequence, input: ClassificationInput): PhoneClassification | undefined {
  const { context } = input;
  if (context.isInVin(sequence)) return undefined;
  if (hasInternationalPrefix(sequence, input)) return "contact";

  const phoneNumber = parseValidNumber(sequence, input);
  // A labeled number need not be valid here: it may be foreign, or lack its area code.
  const isLabeled = context.hasPhoneLabel(sequence);
  if (isLabeled && (phoneNumber || !context.overlapsQuantity(sequence))) return "contact";

  if (isThousandsRange(sequence, input.text) && !context.isNearPhoneWord(sequence)) return undefined;

  const classifyNumber = /^0[1-9]/.test(sequence.digits) ? classifyTrunkNumber : classifyUnprefixedNumber;
  const classification = classifyNumber(sequence, phoneNumber, context);
  return classification && context.isNearPhoneWord(sequence) ? "contact" : classification;
}

function isThousandsRange({ start, end }: DigitSequence, text: string): boolean {
  const [, lowerBound, upperBound] = THOUSANDS_RANGE.exec(text.slice(start, end)) ?? [];
  return Number(lowerBound) < Number(upperBound);
}

function hasInternationalPrefix(sequence: DigitSequence, { text, context }: ClassificationInput): boolean {
  const { start, digits, groups, previousGroup } = sequence;
  const firstGroup = groups[0] as DigitGroup;
  const textBefore = text.slice(Math.max(0, start - 5), start);
  const hasPlus = PLUS_PREFIX.test(textBefore) || (textBefore.endsWith("+") && firstGroup.digits.length > 1);
  // The `00` of the postcode `602 00` and of the amount `6 005 000` is not a prefix.
  const isInQuantity =
    previousGroup !== undefined && firstGroup.digits.length <= 3 && context.overlapsQuantity(firstGroup);
  const number = hasPlus ? digits : !isInQuantity && /^00([1-9]\d+)/.exec(digits)?.[1];
  return Boolean(number && number.length >= DEFAULT_DIGIT_COUNT && isPossiblePhoneNumber(`+${number}`));
}

/** A number with a trunk prefix need not be valid in `country`, because no amount starts with a zero. */
function classifyTrunkNumber(
  sequence: DigitSequence,
  phoneNumber: PhoneNumber | undefined,
  context: NumberContext,
): PhoneClassification | undefined {
  const { digits, grouping, groups, previousGroup } = sequence;
  if (digits.length < DEFAULT_DIGIT_COUNT || digits.length - 1 > MAX_SIGNIFICANT_DIGIT_COUNT) return undefined;
  const firstGroup = groups[0] as DigitGroup;
  const isConventional = TRUNK_GROUPING.test(grouping) || hasConventionalGrouping(sequence, phoneNumber);
  // The zero may instead belong to a date, a postcode or a thousands group: `03/2019`, `010 01`, `12 085`.
  if (context.overlapsQuantity(firstGroup) || (previousGroup && firstGroup.digits.length === 3 && !phoneNumber)) {
    return phoneNumber && isConventional ? "ambiguous" : undefined;
  }
  return isConventional || phoneNumber || isRemainderOfRun(sequence, context) ? "contact" : undefined;
}

function classifyUnprefixedNumber(
  sequence: DigitSequence,
  phoneNumber: PhoneNumber | undefined,
  context: NumberContext,
): PhoneClassification | undefined {
  if (!phoneNumber) return undefined;
  if (!hasConventionalGrouping(sequence, phoneNumber))
    return isRemainderOfRun(sequence, context) ? "ambiguous" : undefined;
  const { digits, groups, previousGroup, nextGroup } = sequence;
  const mayBeAnotherNumber =
    context.hasNonPhoneLabel(sequence) ||
    digits.endsWith("0000") ||
    (digits.length > DEFAULT_DIGIT_COUNT && groups.some((group) => group.digits === "000")) ||
    groups.filter((group) => group.digits.endsWith("0")).length > 1 ||
    // In a longer run, the groups may belong to two adjacent numbers.
    (groups.length > 1 && (previousGroup ?? nextGroup) !== undefined);
  return mayBeAnotherNumber ? "ambiguous" : "contact";
}

/** Whether the sequence is all that remains of its run after the recognized quantities are removed. */
function isRemainderOfRun(sequence: DigitSequence, context: NumberContext): boolean {
  const adjacentGroups = [sequence.previousGroup, sequence.nextGroup];
  return (
    !context.overlapsQuantity(sequence) && adjacentGroups.every((group) => !group || context.overlapsQuantity(group))
  );
}

function hasConventionalGrouping({ grouping }: DigitSequence, phoneNumber: PhoneNumber | undefined): boolean {
  if (COMMON_GROUPING.test(grouping)) return true;
  if (!phoneNumber) return false;
  const international = phoneNumber.formatInternational();
  const formats = [phoneNumber.formatNational(), international, international.replace(/^\S+/, "")];
  return formats.some((format) => (format.match(/\d+/g) ?? []).map(({ length }) => length).join("-") === grouping);
}

function parseValidNumber(
  sequence: DigitSequence,
  { text, country, context }: ClassificationInput,
): PhoneNumber | undefined {
  const { start, end, digits, groups } = sequence;
  if (digits.startsWith("00")) return undefined;
  const countries = [country, ...DEFAULT_COUNTRIES];
  const mayBeNorthAmerican =
    NORTH_AMERICAN_FORMAT.test(text.slice(start, end)) || (groups.length === 1 && context.isNearPhoneWord(sequence));
  if (mayBeNorthAmerican) countries.push("US");
  for (const candidateCountry of new Set(countries.filter((code) => isSupportedCountry(code)))) {
    // The plans of some countries allow numbers as short as a price, so the length of a mobile number is the minimum.
    const mobileDigitCount =
      getExampleNumber(candidateCountry, mobileExamples)?.nationalNumber.length ?? DEFAULT_DIGIT_COUNT;
    const maxDigitCount = candidateCountry === country ? MAX_SIGNIFICANT_DIGIT_COUNT : mobileDigitCount;
    const significantDigitCount = digits.replace(/^0/, "").length;
    if (digits.length < Math.min(mobileDigitCount, DEFAULT_DIGIT_COUNT) || significantDigitCount > maxDigitCount)
      continue;
    const phoneNumber = parsePhoneNumberFromString(digits, candidateCountry);
    if (phoneNumber?.isValid()) return phoneNumber;
  }
  // An international number whose plus sign was omitted, such as `421905123456`.
  const international = digits.length > 10 ? parsePhoneNumberFromString(`+${digits}`) : undefined;
  return international?.isValid() ? international : undefined;
}
