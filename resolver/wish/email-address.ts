const DOT = String.raw`(?:\.| \. |\s?[([{<]\s?(?:\.|dot|bodka|tecka)\s?[)\]}>]\s?)`;
const SPELLED_DOT = String.raw`(?: (?:dot|bodka|tecka) |\s?[([{<](?:dot|bodka|tecka)[)\]}>]\s?)`;
const AT = String.raw`(?:@\s?|%40|\s?[([{<_]\s?(?:@|at?|zavinac)\s?[)\]}>_]\s?|[ -]zavinac[ -])`;
const LABEL = String.raw`[\p{L}\d-]{1,63}`;
const DOMAIN = String.raw`(?:${LABEL}(?:${DOT}|${SPELLED_DOT})){1,5}\p{L}{2}`;
const COMMON_TLD = "(?:sk|cz|eu|com|net|org|info|uk|de|at|pl|hu|io|example)\\b";
const MAIL_PROVIDER = "(?:gmail|hotmail|outlook|yahoo|icloud|protonmail)\\b";

const ADDRESS_PATTERNS = [
  // In "2 flats @ 95.000eur" and "110kW@4000ot.min", a rate follows the @.
  String.raw`[\p{L}\d_"+-]${AT}(?!\d+[.,]\d|\d+(?:ot|rpm))(?:${DOMAIN}|${MAIL_PROVIDER})`,
  // After a space, @ usually means "at" ("flat @ Brno.Budget 5M"), so the TLD must be common or end the clause.
  String.raw`[\p{L}\d_"+-] @ ?(?:(?:${LABEL}(?:${DOT}|${SPELLED_DOT})){1,5}(?:${COMMON_TLD}|\p{L}{2,63}(?![ \p{L}\d]))|${MAIL_PROVIDER})`,
  String.raw`[\p{L}\d]@(?:seznam|azet|centrum|zoznam|\p{L}{2,63}(?:,|\. )(?:sk|cz|com|eu))\b`,
  // The word "at" also occurs in "seen at portal.example", so these two patterns require further evidence.
  String.raw`[\p{L}\d] at (?:${LABEL}${SPELLED_DOT}\p{L}{2}|${MAIL_PROVIDER}\.)`,
  String.raw`(?:\p{L}{2}[._]\p{L}[\p{L}\d]{1,63}|\be?-?mail(?: me| is)?:? (?!me )${LABEL}) at ${DOMAIN}`,
].map((source) => new RegExp(source, "u"));

/** Also detects obfuscated forms such as `name (at) example dot com`. `foldedText` comes from `foldText`. */
export function containsEmailAddress(foldedText: string): boolean {
  return ADDRESS_PATTERNS.some((pattern) => pattern.test(foldedText));
}
