import { findSpans, type Span } from "./fold-text.ts";

export interface DigitGroup extends Span {
  digits: string;
}

/** Consecutive digit groups that could be one phone number. */
export interface DigitSequence extends Span {
  groups: DigitGroup[];
  digits: string;
  /** The length of each group: `3-3-3` for `601 234 567`. */
  grouping: string;
  /** The adjacent groups of the same run, if the sequence does not cover the whole run. */
  previousGroup: DigitGroup | undefined;
  nextGroup: DigitGroup | undefined;
}

const MIN_DIGIT_COUNT = 7;
/** E.164 allows 15 digits, which may follow the prefix `00` and include a `(0)`. */
const MAX_DIGIT_COUNT = 18;

const DIGIT_WORDS = [
  "nula|zero",
  "jeden|jedna|one",
  "dva|dve|two",
  "tri|three",
  "styri|ctyri|four",
  "pat|pet|five",
  "sest|six",
  "sedem|sedm|seven",
  "osem|osm|eight",
  "devat|devet|nine",
].map((words) => words.split("|"));

const PLAIN_GROUP = /\d+/g;
/** Also matches digits typed with the letter O for zero, and spelled digits. */
const LENIENT_GROUP = new RegExp(String.raw`\b(?=o*\d)[o\d]{3,}\b|\d+|\b(?:${DIGIT_WORDS.flat().join("|")})\b`, "g");
const GROUP_SEPARATOR = /^(?:[ ()[\]./\\_*·•|~'’-]{1,4}|,)$/;

/** Two ascending amounts around a dash, such as `649 900 - 729 900`, but not `+420 720-730 150`. */
const AMOUNT = String.raw`[1-9]\d{0,2}(?:[ .,]\d{3})*[ .,]\d(?:\d0|99)`;
const AMOUNT_RANGE = new RegExp(String.raw`(?<![\d+])(${AMOUNT}) ?- ?(?=(${AMOUNT})(?!\d))`, "g");

/** Lists every sequence of adjacent digit groups, because another number may directly precede or follow a phone number. */
export function listDigitSequences(foldedText: string): DigitSequence[] {
  // Both readings are needed: the lenient one alone would extend `601 234 567o` to an invalid number.
  const hasLetterDigits = foldedText.match(LENIENT_GROUP)?.some((group) => /\D/.test(group));
  const groupPatterns = hasLetterDigits ? [PLAIN_GROUP, LENIENT_GROUP] : [PLAIN_GROUP];
  const runs = groupPatterns.flatMap((pattern) => listRuns(foldedText, pattern));
  return runs.flatMap((run) => run.flatMap((_, firstIndex) => listSequencesFrom(run, firstIndex)));
}

/** A run is a maximal list of groups with only punctuation between them. */
function listRuns(text: string, groupPattern: RegExp): DigitGroup[][] {
  const rangeUpperBoundOffsets = findRangeUpperBounds(text);
  const runs: DigitGroup[][] = [];
  for (const span of findSpans(text, groupPattern)) {
    const group = { ...span, digits: toDigits(text.slice(span.start, span.end)) };
    const run = runs.at(-1);
    const separator = text.slice(run?.at(-1)?.end, group.start);
    if (run && GROUP_SEPARATOR.test(separator) && !rangeUpperBoundOffsets.has(group.start)) run.push(group);
    else runs.push([group]);
  }
  return runs;
}

function findRangeUpperBounds(text: string): Set<number> {
  const toNumber = (amount = ""): number => Number(amount.replace(/\D/g, ""));
  const ranges = [...text.matchAll(AMOUNT_RANGE)].filter(([, lower, upper]) => toNumber(lower) < toNumber(upper));
  return new Set(ranges.map(({ 0: match, index }) => index + match.length));
}

function toDigits(groupText: string): string {
  const spelledDigit = DIGIT_WORDS.findIndex((words) => words.includes(groupText));
  return spelledDigit >= 0 ? String(spelledDigit) : groupText.replaceAll("o", "0");
}

function listSequencesFrom(run: DigitGroup[], firstIndex: number): DigitSequence[] {
  const sequences: DigitSequence[] = [];
  const groups: DigitGroup[] = [];
  let digits = "";
  for (const group of run.slice(firstIndex, firstIndex + MAX_DIGIT_COUNT)) {
    groups.push(group);
    digits += group.digits;
    if (digits.length > MAX_DIGIT_COUNT) break;
    const nextGroup = run[firstIndex + groups.length];
    // No number starts with `000`, so a sequence before that group would end in the middle of a number.
    if (digits.length < MIN_DIGIT_COUNT || nextGroup?.digits === "000") continue;
    sequences.push({
      start: (groups[0] as DigitGroup).start,
      end: group.end,
      groups: [...groups],
      digits,
      grouping: groups.map((member) => member.digits.length).join("-"),
      previousGroup: run[firstIndex - 1],
      nextGroup,
    });
  }
  return sequences;
}
