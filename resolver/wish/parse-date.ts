import { foldAccents } from "../../util/fold-accents.ts";

type DateParts = [year: string, month: string | number, day: string];

const YEAR_FIRST = /^(\d{4})([-/.]) ?(\d\d?)\2 ?(\d\d?)\.?(?:[t ]\d\d?:\d\d[\d:.]* ?(?:z|utc|[+-][\d:]{2,5})?)?$/;
const YEAR_LAST = /^(\d\d?) ?([-/.]) ?(\d\d?) ?\2 ?(\d{4})$/;
const DAY_THEN_MONTH_NAME = /^(\d\d?)(?:st|nd|rd|th|\.)?[ -]?(?:of )?(\p{L}+)\.?,?[ -](\d{4})$/u;
const MONTH_NAME_THEN_DAY = /^(\p{L}+)\.? (\d\d?)(?:st|nd|rd|th)?,? (\d{4})$/u;
const COMMON_LOCALES = ["en", "en-GB", "sk", "cs", "de"];

/**
 * Returns each calendar date, as YYYY-MM-DD, that `text` can denote: none if it is invalid, and two if it is ambiguous,
 * as `03/04/2027` is. Month names are read in `language` and in `COMMON_LOCALES`.
 */
export function parseDateCandidates(text: string, language?: string): string[] {
  const dates = listDateParts(foldAccents(text), language).map(
    ([year, month, day]) => `${year}-${String(month).padStart(2, "0")}-${day.padStart(2, "0")}`,
  );
  // Date rolls 30 February over into March.
  return [...new Set(dates)].filter((date) => new Date(date).toJSON()?.startsWith(date));
}

function listDateParts(text: string, language: string | undefined): DateParts[] {
  const getGroups = (pattern: RegExp) => pattern.exec(text)?.slice(1) as [string, string, string, string] | undefined;

  const yearFirst = getGroups(YEAR_FIRST);
  if (yearFirst) return [[yearFirst[0], yearFirst[2], yearFirst[3]]];

  const yearLast = getGroups(YEAR_LAST);
  if (yearLast) {
    const [first, separator, second, year] = yearLast;
    const dayFirst: DateParts = [year, second, first];
    // Locales that separate with dots put the day first.
    return separator === "." ? [dayFirst] : [dayFirst, [year, first, second]];
  }

  const dayFirst = getGroups(DAY_THEN_MONTH_NAME);
  if (dayFirst) return findMonths(dayFirst[1], language).map((month) => [dayFirst[2], month, dayFirst[0]]);
  const monthFirst = getGroups(MONTH_NAME_THEN_DAY);
  return monthFirst ? findMonths(monthFirst[0], language).map((month) => [monthFirst[2], month, monthFirst[1]]) : [];
}

/** Returns the 1-based months that have this folded name, in the nominative, genitive or abbreviated form. */
function findMonths(name: string, language: string | undefined): number[] {
  const styles: Intl.DateTimeFormatOptions[] = [
    { month: "long" },
    { month: "long", day: "numeric" },
    { month: "short" },
  ];
  const formats = [...COMMON_LOCALES, ...(language ? [language] : [])].flatMap((locale) =>
    styles.map((style) => new Intl.DateTimeFormat(locale, { ...style, calendar: "gregory", timeZone: "UTC" })),
  );
  const hasName = (format: Intl.DateTimeFormat, month: number): boolean =>
    format
      .formatToParts(Date.UTC(2000, month - 1, 15))
      .some(({ type, value }) => type === "month" && foldAccents(value).replace(".", "") === name);
  const months = Array.from({ length: 12 }, (_, index) => index + 1);
  return months.filter((month) => formats.some((format) => hasName(format, month)));
}
