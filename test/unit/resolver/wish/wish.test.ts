import { describe, expect, it } from "vitest";
import { parseAmount } from "../../../../resolver/wish/parse-amount.ts";
import { createAmbiguousNumberRefusal, findAmbiguousNumbers, parseWish } from "../../../../resolver/wish/wish.ts";

const NOW = Date.parse("2027-01-04T10:00:00Z");
const parseFields = (fields, query = { country: "SK" }) => parseWish({ statement: "kombi", ...fields }, query, NOW);

describe("contact data", () => {
  it.each(["statement", "niceToHave"])("in %s is refused, and a phone number is quoted", async (field) => {
    await expect(parseFields({ [field]: "volajte 0900 123 456" })).rejects.toMatchObject({
      code: "contact-phone",
      message: expect.stringContaining(`${field} contains a phone number ("0900 123 456")`),
    });
    await expect(parseFields({ [field]: "kupec@posta.example" })).rejects.toMatchObject({ code: "contact-email" });
  });

  it("that is ambiguous is parsed, and reported with its field and offsets", async () => {
    const wish = await parseFields({ niceToHave: "do 725 500 000 Kč" });
    const numbers = await findAmbiguousNumbers(wish, "CZ");
    expect(numbers).toEqual([{ field: "niceToHave", start: 3, end: 14, text: "725 500 000" }]);
    expect(createAmbiguousNumberRefusal(numbers)).toMatchObject({
      code: "contact-phone",
      message: expect.stringContaining('"725 500 000"'),
    });
  });
});

it.each([null, "null", "", " NULL "])("treats %j as an absent field, and uses the query's language", async (value) => {
  const fields = { language: value, buyBy: value, niceToHave: value, hiddenLimit: value, currency: value };
  expect(await parseFields(fields, { country: "SK", language: "sk" })).toEqual({ statement: "kombi", language: "sk" });
});

it.each([
  [{ statement: " kombi\n\u202edo 9000 € " }, { statement: "kombi do 9000 €" }],
  [{ language: "SK_sk" }, { language: "sk" }],
  [{ language: "Slovak" }, { language: "sk" }],
  [{ niceToHave: ["ťažné", null, " 4x4"] }, { niceToHave: "ťažné, 4x4" }],
  [{ niceToHave: '["ťažné","4x4"]' }, { niceToHave: "ťažné, 4x4" }],
  [{ niceToHave: [] }, {}],
  [
    { hiddenLimit: "9000", currency: "eur" },
    { hiddenLimit: 9000, currency: "EUR" },
  ],
  [
    { hiddenLimit: 9, currency: "Kč" },
    { hiddenLimit: 9, currency: "CZK" },
  ],
  [{ hiddenLimit: "15 000 €" }, { hiddenLimit: 15000, currency: "EUR" }],
  [{ buyBy: "2027-01-04" }, { buyBy: "2027-01-04" }],
])("normalizes %j, idempotently", async (fields, expectedFields) => {
  const wish = await parseFields(fields);
  expect(wish).toEqual({ statement: "kombi", ...expectedFields });
  expect(await parseFields(wish)).toEqual(wish);
});

it.each([
  "2027-03-31T00:00:00Z",
  "2027-03-31T23:30:00.000-05:00",
  "2027/3/31",
  "31.3.2027",
  "31. 03. 2027",
  "31/03/2027",
  "03/31/2027",
  "March 31st, 2027",
  "31 Mar 2027",
  "31. marca 2027",
  "31. března 2027",
])("reads buyBy %s", async (buyBy) => {
  expect((await parseFields({ buyBy })).buyBy).toBe("2027-03-31");
});

it.each([
  [{ statement: " " }, "bad-wish", "empty"],
  [{ statement: 5 }, "bad-wish", "must be text"],
  [{ statement: "x".repeat(2001) }, "bad-wish", "longer than 2000"],
  [{ niceToHave: [{}] }, "bad-wish", "must be text"],
  [{ language: "cz" }, "bad-wish", "use cs"],
  [{ language: "kupec@posta.example" }, "bad-wish", "not a language"],
  [{ buyBy: "2027-02-30" }, "bad-date", "not a calendar date"],
  [{ buyBy: "0905123456" }, "bad-date", "not a calendar date"],
  [{ buyBy: "03/04/2027" }, "bad-date", "2027-04-03 or 2027-03-04"],
  [{ buyBy: "2026-12-31" }, "bad-date", "in the past; today is 2027-01-04"],
  [{ hiddenLimit: 9000 }, "bad-wish", "needs a currency"],
  [{ hiddenLimit: -1, currency: "EUR" }, "bad-wish", "above zero"],
  [{ hiddenLimit: "cheap", currency: "EUR" }, "bad-wish", "above zero"],
  [{ hiddenLimit: "9000 Kč", currency: "EUR" }, "bad-wish", "in CZK, but currency is EUR"],
  [{ hiddenLimit: 9000, currency: "0905123456" }, "bad-wish", "needs a currency"],
])("refuses an invalid field (%#)", async (fields, code, reason) => {
  await expect(parseFields(fields)).rejects.toMatchObject({ code, message: expect.stringContaining(reason) });
});

describe("parseAmount", () => {
  it.each([
    ["15.000", 15000],
    ["15,000", 15000],
    ["15\u00a0000 €", 15000, "EUR"],
    ["15000,-", 15000],
    ["1.250.000,– Kč", 1250000, "CZK"],
    ["£1,250.50", 1250.5, "GBP"],
    ["EUR 1.250,50", 1250.5, "EUR"],
    ["9,5", 9.5],
    ["0.500", 0.5],
    ["15k", 15000],
    ["4,35 mil. Kč", 4350000, "CZK"],
    ["9000Kč", 9000, "CZK"],
  ])("reads %s", (text, amount, currency = undefined) => {
    expect(parseAmount(text)).toEqual({ amount, currency });
  });

  it.each(["", "abc", "-5", "1.2.3", "15 00", "9000-12000", "0905123456", "15 000 km", "15 mld"])(
    "refuses %j",
    (text) => {
      expect(parseAmount(text)).toBeUndefined();
    },
  );
});
