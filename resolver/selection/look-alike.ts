import { foldAccents } from "../../util/fold-accents.ts";

/** For each Latin letter, the digits and the Cyrillic, Greek and stroked letters that resemble it in either case. */
const CONFUSABLES: Record<string, string> = {
  a: "аαɑ",
  b: "вьβ",
  c: "сςϲ",
  d: "ԁđ",
  e: "еεє",
  g: "ɡ",
  h: "нһηħ",
  j: "ј",
  k: "кκ",
  l: "1i|ıіιӏł",
  m: "мμ",
  n: "пν",
  o: "0оοø",
  p: "рρ",
  q: "ԛ",
  s: "5ѕ",
  t: "тτ",
  w: "ԝω",
  x: "хχ",
  y: "уүυγ",
  z: "ζ",
};
const LATIN_BY_CONFUSABLE = new Map(
  Object.entries(CONFUSABLES).flatMap(([latin, characters]) => [...characters].map((character) => [character, latin])),
);
const LEGAL_FORM = /[\s,]+((spol\.? s|s\.?) ?r\.? ?o|a\.? ?s|k\.? ?s|gmbh|ltd|inc|llc|kft)\.?$/;

/** Confusable names have equal skeletons (cf. UTS #39). Case, diacritics, punctuation and legal form are ignored. */
export function getSkeleton(name: string): string {
  const folded = foldAccents(name).replace(LEGAL_FORM, "");
  const latin = [...folded].map((letter) => LATIN_BY_CONFUSABLE.get(letter) ?? letter).join("");
  return latin
    .replace(/[^\p{L}\p{N}]/gu, "")
    .replaceAll("rn", "m")
    .replaceAll("vv", "w");
}
