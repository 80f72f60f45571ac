// Letters with a stroke, and ligatures, have no Unicode decomposition.
const ASCII_BY_LETTER: Record<string, string> = { ł: "l", đ: "d", ø: "o", ħ: "h", ı: "i", ß: "ss", æ: "ae", œ: "oe" };
const UNDECOMPOSABLE_LETTERS = new RegExp(`[${Object.keys(ASCII_BY_LETTER).join("")}]`, "g");

/** Lower-cases `text` and removes its diacritics, for accent-insensitive comparison. */
export function foldAccents(text: string): string {
  return text
    .normalize("NFKD")
    .replace(/\p{M}/gu, "")
    .toLowerCase()
    .replace(UNDECOMPOSABLE_LETTERS, (letter) => ASCII_BY_LETTER[letter] ?? letter);
}
