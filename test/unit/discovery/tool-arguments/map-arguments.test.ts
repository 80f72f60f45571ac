import { expect, it } from "vitest";
import { mapArguments, mapIntentCode } from "../../../../discovery/tool-arguments/map-arguments.ts";
import { getSchemaFields } from "../../../../discovery/tool-arguments/schema-fields.ts";

const stringSchema = { type: "string" };
const $defs = {
  Lang: { enum: ["sk", "cs-CZ"] },
  Extras: { type: "array", items: { $ref: "#/$defs/Short" } },
  Short: { type: "string", maxLength: 5 },
  Loop: { type: "array", items: { $ref: "#/$defs/Loop" } },
};
const buildNullableRef = (name) => ({ anyOf: [{ $ref: `#/$defs/${name}` }, { type: "null" }], default: null });

function mapWish(properties, wish, root = {}) {
  const schema = { type: "object", properties: { statement: stringSchema, ...properties }, $defs, ...root };
  return mapArguments(getSchemaFields(schema), { country: "SK", category: "vehicle" }, { statement: "kombi", ...wish })
    .arguments;
}

it.each([
  ["an enum behind $ref", { lang: buildNullableRef("Lang") }, { language: "cs" }, { lang: "cs-CZ" }],
  ["an enum without the language", { lang: { allOf: [{ $ref: "#/$defs/Lang" }] } }, { language: "de" }, {}],
  ["a union of constants", { lang: { anyOf: [{ const: "sk" }, { const: "cs" }] } }, { language: "cs" }, { lang: "cs" }],
  [
    "an array behind $ref",
    { niceToHave: buildNullableRef("Extras") },
    { niceToHave: "ťažné" },
    { niceToHave: ["ťažné"] },
  ],
  ["an array or a string", { niceToHave: { type: ["array", "string"] } }, { niceToHave: "a" }, { niceToHave: "a" }],
  ["a lower limit", { limit: { type: "integer", maximum: 10 } }, { limit: 50 }, { limit: 10 }],
  [
    "an amount as a string",
    { hiddenLimitEur: stringSchema },
    { hiddenLimit: 9.5, currency: "EUR" },
    { hiddenLimitEur: "9.5" },
  ],
])("maps a wish to %s", (_, properties, wish, expectedArguments) => {
  expect(mapWish(properties, wish)).toEqual({ statement: "kombi", ...expectedArguments });
});

it.each([
  [/at most 5/, { niceToHave: buildNullableRef("Extras") }, { niceToHave: "panoráma" }, {}],
  [/not a string/, { niceToHave: buildNullableRef("Loop") }, { niceToHave: "a" }, {}],
  [/requires a language/, { lang: stringSchema }, {}, { required: ["lang"] }],
  [/requires "colour"/, {}, {}, { allOf: [{ required: ["colour"] }] }],
  [
    /no hidden limit in EUR/,
    { hiddenLimit: { type: "number" }, currency: { allOf: [{ const: "CZK" }] } },
    { hiddenLimit: 9000, currency: "EUR" },
    {},
  ],
])("rejects a wish that the schema cannot represent: %s", (expectedMessage, properties, wish, root) => {
  expect(() => mapWish(properties, wish, root)).toThrow(expectedMessage);
});

it("treats a field that only one oneOf branch requires as optional", () => {
  expect(mapWish({}, {}, { oneOf: [{ required: ["statement"] }, { required: ["vin"] }] })).toEqual({
    statement: "kombi",
  });
});

it.each([
  ["integer", 42, 42],
  ["integer", "42", 42],
  ["integer", "042", "042"],
  ["string", 42, "42"],
  [["string", "number"], 42, 42],
  [undefined, "42", "42"],
])("maps an intentCode for the type %j from %j to %j", (type, holderCode, expected) => {
  expect(mapIntentCode({ properties: { intentCode: { type } } }, holderCode)).toBe(expected);
});
