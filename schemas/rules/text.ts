import { limits } from "./limits.ts";

const PRINTABLE_ASCII_LINE = /^[!-~]+( [!-~]+)*$/;
// Control, format (including bidi), lone surrogate, private-use and zero-width characters.
const INVISIBLE_CHARACTERS = /(?!\s)[\p{Cc}\p{Cf}\p{Cs}\p{Co}\p{Default_Ignorable_Code_Point}\u2800]|\ufeff/gu;
// Stacked combining marks can overlap adjacent lines.
const STACKED_MARKS = /(\p{M}{4})\p{M}+/gu;

/** Makes untrusted text safe to display: one line, no invisible characters, at most `maxLength` characters. */
export function sanitizeText(text: string, maxLength: number = limits.nameLength): string {
  if (text.length <= maxLength && PRINTABLE_ASCII_LINE.test(text)) return text;
  const line = text
    .replace(INVISIBLE_CHARACTERS, "")
    .normalize("NFC")
    .replace(STACKED_MARKS, "$1")
    .replace(/\s+/g, " ")
    .trim();
  if (line.length <= maxLength) return line;
  const characters = [...line.slice(0, 2 * maxLength + 2)];
  if (characters.length <= maxLength) return line;
  return `${characters
    .slice(0, maxLength - 1)
    .join("")
    .trimEnd()}…`;
}

/** Sanitizes, truncates and quotes untrusted text for use in a message. */
export function quoteText(text: string): string {
  return `"${sanitizeText(text, 80)}"`;
}
