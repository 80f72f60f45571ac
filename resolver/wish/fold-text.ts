import { parseDigits } from "libphonenumber-js/min";
import { foldAccents } from "../../util/fold-accents.ts";

/** UTF-16 offsets; `end` is exclusive. */
export interface Span {
  start: number;
  end: number;
}

export interface FoldedText {
  /** In lower case, with no diacritics and one form of each digit, dash and space. */
  text: string;
  /** Maps a span of `text` to the span of the original that produced it. */
  toOriginalSpan(span: Span): Span;
}

export function foldText(original: string): FoldedText {
  let text = "";
  const originalSpans: Span[] = [];
  for (const { 0: character, index } of original.matchAll(/\s+|./gsu)) {
    const folded = foldCharacter(character);
    text += folded;
    while (originalSpans.length < text.length) originalSpans.push({ start: index, end: index + character.length });
  }
  return {
    text,
    toOriginalSpan: ({ start, end }) => ({
      start: originalSpans[start]?.start ?? 0,
      end: originalSpans[end - 1]?.end ?? original.length,
    }),
  };
}

function foldCharacter(character: string): string {
  if (/\p{Cf}/u.test(character)) return "";
  if (/\s/.test(character)) return " ";
  if (/[\p{Pd}−]/u.test(character)) return "-";
  // NFKD would turn the exponent of `m²` into a digit of the number after it.
  if (/[²³]/.test(character)) return character;
  return parseDigits(character) || foldAccents(character);
}

export function findSpans(text: string, pattern: RegExp): Span[] {
  return [...text.matchAll(pattern)].map(({ 0: match, index }) => ({ start: index, end: index + match.length }));
}

export function overlaps(first: Span, second: Span): boolean {
  return first.start < second.end && second.start < first.end;
}
