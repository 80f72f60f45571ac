import { expect, it } from "vitest";
import { findSenderWarnings } from "../../../../discovery/check/sender-warnings.ts";

const DECLARED_SERVER = { countries: ["SK", "CZ"], categories: ["vehicle"], languages: ["sk"] };
const WISH_PROPERTIES = { statement: { type: "string" }, hiddenLimitCzk: { type: "number" } };

const buildWishSchema = (properties, required = []) => ({
  properties: { ...WISH_PROPERTIES, ...properties },
  required,
});
const findWarnings = (schema, toolName = "intent_publish_intent", declared = DECLARED_SERVER) =>
  findSenderWarnings(declared, new Map([[toolName, schema]])).map(({ code, message }) => `${code}: ${message}`);

it.each([
  ["only required statement", buildWishSchema({}, ["statement"])],
  ["an optional lang that omits a declared language", buildWishSchema({ lang: { enum: ["cs"] } })],
  [
    "a required country that covers the declared ones",
    buildWishSchema({ country: { enum: ["sk", "cz"] } }, ["country"]),
  ],
  ["hiddenLimit with a currency enum", { properties: { statement: {}, hiddenLimit: {}, currency: { enum: ["czk"] } } }],
])("accepts a publish schema with %s", (_, schema) => {
  expect(findWarnings(schema)).toEqual([]);
});

it.each([
  [
    { properties: { buyerEmail: {} }, required: ["buyerEmail"] },
    /^wish-unsupported: .*any wish.*statement.*"buyerEmail"/,
  ],
  [undefined, /^wish-unsupported: .*no field for the statement/],
  [buildWishSchema({ buyBy: {} }, ["buyBy"]), /^wish-unsupported: .*requires "buyBy"/],
  [buildWishSchema({ buyBy: { type: "integer" } }), /^wish-unsupported: .*with buyBy.*not a string/],
  [buildWishSchema({ statement: { maxLength: 50 } }), /^wish-unsupported: .*at most 50 characters/],
  [buildWishSchema({ lang: {} }, ["lang"]), /^wish-unsupported: .*without a language/],
  [buildWishSchema({ country: { enum: ["SK"] } }, ["country"]), /^wish-unsupported: .*declared country "CZ"/],
  [{ properties: { statement: {} } }, /^hidden-limit-unsupported: /],
])("warns about the publish schema %j", (schema, expected) => {
  expect(findWarnings(schema)).toEqual([expect.stringMatching(expected)]);
});

it.each([
  ["intent_search_offers", { properties: { query: {} } }, /^wish-unsupported: intent_search_offers/],
  ["intent_get_intent", { properties: { code: {} }, required: ["code"] }, /no intentCode property.*requires "code"/],
  ["intent_withdraw_intent", { properties: { intentCode: {}, reason: {} }, required: ["reason"] }, /requires "reason"/],
])("warns about the schema of %s", (toolName, schema, expected) => {
  expect(findWarnings(schema, toolName)).toEqual([expect.stringMatching(expected)]);
});

it("takes sample values from the schema if none are declared", () => {
  const schema = buildWishSchema({ country: { enum: ["PL"] }, category: { const: "property" } }, [
    "country",
    "category",
  ]);
  expect(findWarnings(schema, undefined, { countries: [], categories: [], languages: [] })).toEqual([]);
});

it("returns at most 5 warnings for a tool", () => {
  const countries = Array.from({ length: 10_000 }, (_, index) => (index === 0 ? "SK" : `X${index}`));
  const schema = buildWishSchema({ country: { enum: ["SK"] } }, ["country"]);
  expect(findWarnings(schema, undefined, { ...DECLARED_SERVER, countries })).toHaveLength(5);
});
