import fc from "fast-check";
import { getExampleNumber, parsePhoneNumber } from "libphonenumber-js/max";
import examples from "libphonenumber-js/mobile/examples";
import { describe, expect, it } from "vitest";
import { detectContactData } from "../../../../resolver/wish/contact-data.ts";
import { ambiguousStatements } from "../../../support/resolver/statements/ambiguous.ts";
import { cleanStatements } from "../../../support/resolver/statements/clean.ts";
import {
  emailStatements,
  phoneStatements,
  phoneStatementsByCountry,
} from "../../../support/resolver/statements/contact-data.ts";

const classifyText = (text, country) => detectContactData(text, country).kind;
const findMisclassified = (texts, country, ...expectedKinds) =>
  texts.filter((text) => !expectedKinds.includes(classifyText(text, country)));

describe("labeled statements", () => {
  it.each(["SK", "CZ", "GB"])("are classified as labeled in %s", (country) => {
    expect(findMisclassified(cleanStatements[country], country, "clean")).toEqual([]);
    expect(findMisclassified(ambiguousStatements[country], country, "ambiguous")).toEqual([]);
    expect(findMisclassified(phoneStatementsByCountry[country], country, "phone")).toEqual([]);
    expect(findMisclassified(emailStatements, country, "email")).toEqual([]);
  });

  it.each(["SK", "CZ"])("with a phone number in any notation are contact data in %s", (country) => {
    expect(findMisclassified(phoneStatements, country, "phone")).toEqual([]);
  });

  it.each(["SK", "CZ", "GB", "US", "DE"])("without contact data are never refused in %s", (country) => {
    const statements = [cleanStatements, ambiguousStatements].flatMap(Object.values).flat();
    expect(statements.length).toBeGreaterThan(200);
    expect(findMisclassified(statements, country, "clean", "ambiguous")).toEqual([]);
  });

  it("do not mask a phone number that follows them", () => {
    const statements = Object.values(cleanStatements).flat();
    const texts = statements.flatMap((text) => [`${text}, 0905 123 456`, `${text}, 777 123 456`]);
    expect(findMisclassified(texts, "SK", "phone")).toEqual([]);
  });
});

it.each([
  ["Octavia combi 2018-2022, do 150 000 km, max 15 000 €", "SK", "clean"],
  ["byt 2+kk Brno 602 00, 55 m2, do 6 500 000 Kč", "CZ", "clean"],
  ["kombi do 9000 €, volajte 0900 123 456", "SK", "phone"],
  ["byt v Brně, pište na kupec@posta.example", "CZ", "email"],
  ["volejte 601234567 Milan", "CZ", "phone"],
  ["tel. 602 123 456 Milan", "CZ", "phone"],
  ["tel 601 234 567 Tišnov", "CZ", "phone"],
  ["byt 3+1, 601 234 567 Milovice", "CZ", "phone"],
  ["volejte 601234567.- spěchá", "CZ", "phone"],
  ["mobil 601 234 567 km do 150000", "CZ", "phone"],
  ["+421 905 123 456 Milan", "SK", "phone"],
  ["0905 123 456 km", "SK", "phone"],
  ["Octavia, VIN:TMBJJ7NE406012345Specifikace dle inzerátu", "CZ", "clean"],
  ["Kodiaq 2021, 649 900 - 729 900", "CZ", "clean"],
  ["auto 300-400 000 Kč", "CZ", "clean"],
  ["byt 220 – 260.000 €", "SK", "clean"],
  ["byt 210-235 000 €", "SK", "clean"],
  ["auto 250/300 000 Kč", "CZ", "clean"],
  ["dům +420 720-730 150", "CZ", "phone"],
  ["kombi [0905] 482 736", "SK", "phone"],
  ["dom 0905\\482\\736", "SK", "phone"],
  ["auto 777 -- 482 -- 736", "CZ", "phone"],
  ["dům 777'482'736", "CZ", "phone"],
  ["volejte 720-730 000", "CZ", "phone"],
  ["720-730-000", "CZ", "ambiguous"],
  ["730-720 000", "CZ", "ambiguous"],
  ["Saab 900 9000 95", "CZ", "clean"],
  ["činžovní dům do 725 500 000 Kč", "CZ", "ambiguous"],
  ["601 234 567 km", "CZ", "ambiguous"],
  ["731 456 789 9000 €", "CZ", "ambiguous"],
  ["byt 6012 34567", "CZ", "ambiguous"],
  ["byt 55 m²601234567", "CZ", "phone"],
  ["bil, 32 12 34 56", "DK", "phone"],
])("%s (%s) is %s", (text, country, expectedKind) => {
  expect(classifyText(text, country)).toBe(expectedKind);
});

it("reports offsets into the original text, whatever folding changes", () => {
  const text = "🚗 ﬁrma Žďár…  do ７２５\u00a0500 000 Kč";
  const { spans } = detectContactData(text, "CZ");
  expect(spans.map(({ start, end }) => text.slice(start, end))).toEqual(["７２５\u00a0500 000"]);
});

describe("property: a valid number adjacent to arbitrary words, units and currency signs", () => {
  const validNumbers = fc
    .tuple(
      fc.constantFrom("SK", "CZ", "PL", "HU", "AT", "DE", "GB", "US", "FR", "DK"),
      fc.array(fc.constantFrom(..."0000123456789"), { minLength: 6, maxLength: 6 }),
    )
    .map(([country, digits]) =>
      parsePhoneNumber(getExampleNumber(country, examples).number.slice(0, -6) + digits.join("")),
    )
    .filter((number) => number.isValid());

  const adjacentText = fc.oneof(
    fc.constantFrom(
      ...`km Kč € $ £ EUR eur CZK m2 m² kW mil. tis. ,- .- Milan Milovice Tišnov Eurovia do od max cena budget BMW Porsche
        ID inzerát č. VIN parcela 2018 2018-2022 3+1 2+kk 9000 1.9 03/2019 31.3.2027 16:30 bazar.example/x`.split(
        /\s+/,
      ),
      "150 000",
      "150 000 -",
      "602 00",
      "",
    ),
    fc.stringMatching(/^[A-Za-zčšž]{1,10}$/),
  );

  function listNotations(number) {
    const { nationalNumber, countryCallingCode } = number;
    const international = number.formatInternational();
    const national = number.formatNational();
    const nineDigitGroupings = [/(...)(...)(...)/, /(...)(..)(..)(..)/, /(...)(......)/]
      .filter(() => nationalNumber.length === 9)
      .map((pattern) => pattern.exec(nationalNumber).slice(1).join(" "));
    const trunkPrefix = national.startsWith("0") ? "0" : "";
    return [
      international,
      international.replace("+", "00"),
      national,
      international.replace(/^\S+ /, ""),
      ...[nationalNumber, ...nineDigitGroupings].flatMap((text) => [
        text,
        trunkPrefix + text,
        `+${countryCallingCode} ${text}`,
      ]),
    ];
  }

  const statements = validNumbers.chain((number) =>
    fc
      .tuple(
        fc.constantFrom(...listNotations(number)),
        fc.constantFrom(" ", " ", "-", ".", "/", "\u00a0"),
        adjacentText,
        adjacentText,
        fc.boolean(),
      )
      .map(([notation, separator, before, after, isUnspaced]) => {
        const getSpace = (character) => (isUnspaced && !/\d/.test(character ?? "") ? "" : " ");
        const phone = notation.replaceAll(" ", separator);
        return {
          phone,
          country: number.country,
          text: before + getSpace(before.at(-1)) + phone + getSpace(after[0]) + after,
        };
      }),
  );

  it("is never clean", () => {
    fc.assert(
      fc.property(statements, ({ text, country }) => classifyText(text, country) !== "clean"),
      { numRuns: 4000 },
    );
  });

  it("is always contact data after a phone word", () => {
    fc.assert(
      fc.property(statements, ({ text, country }) => classifyText(`tel. ${text}`, country) === "phone"),
      { numRuns: 500 },
    );
  });
});

describe("property: a postcode, year, mileage and price in any order", () => {
  const formatNumber = (number) => number.toLocaleString("sk");
  const quantities = fc
    .tuple(
      fc.integer({ min: 1001, max: 99999 }).map((code) => String(code).padStart(5, "0").replace(/^.../, "$& ")),
      fc.integer({ min: 1990, max: 2027 }),
      fc.integer({ min: 1, max: 400_000 }).map((mileage) => `${formatNumber(mileage)} km`),
      fc.integer({ min: 1, max: 9000 }).map((thousands) => formatNumber(thousands * 1000)),
    )
    .chain((values) => fc.shuffledSubarray(values, { minLength: 2 }));

  it("are clean when commas separate them", () => {
    fc.assert(
      fc.property(quantities, (values) => classifyText(values.join(", "), "CZ") === "clean"),
      { numRuns: 1000 },
    );
  });

  it("are never refused when only spaces separate them", () => {
    fc.assert(
      fc.property(quantities, (values) => classifyText(values.join(" "), "CZ") !== "phone"),
      { numRuns: 2000 },
    );
  });
});
