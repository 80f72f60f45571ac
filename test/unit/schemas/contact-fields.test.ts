import { expect, it } from "vitest";
import { findContactFields, getTopLevelProperties } from "../../../schemas/rules/contact-fields.ts";

const withProperties = (...names) => ({ properties: Object.fromEntries(names.map((name) => [name, {}])) });

it("§5.3: each of the seven names is found in any case, and no other", () => {
  const names = ["Email", "E-MAIL", "phone", "Telephone", "NAME", "address", "Contact"];
  expect(findContactFields(withProperties(...names, "sellerName", "statement"))).toEqual({
    topLevel: names,
    nested: [],
  });
});

it.each([
  ["allOf", { allOf: [withProperties("email")] }],
  ["anyOf in oneOf", { oneOf: [true, { anyOf: [withProperties("email")] }] }],
  ["an escaped $ref", { $ref: "#/$defs/a~1b%20c", $defs: { "a/b c": withProperties("email") } }],
  ["an anchor", { $ref: "#wish", $defs: { a: { $anchor: "wish", ...withProperties("email") } } }],
  [
    "a cycle",
    { allOf: [{ $ref: "#" }, { $ref: "#/$defs/a" }], $defs: { a: { $ref: "#", ...withProperties("email") } } },
  ],
])("§5.3: a property behind %s is top-level", (_, schema) => {
  expect(findContactFields(schema).topLevel).toEqual(["email"]);
  expect([...getTopLevelProperties(schema).keys()]).toEqual(["email"]);
});

it("§5.3: nested properties are reported separately, and an unused definition is ignored", () => {
  const properties = { location: { $ref: "#/$defs/location" }, sellers: { items: withProperties("name") } };
  const schema = { properties, $defs: { location: withProperties("address"), unused: withProperties("phone") } };
  expect(findContactFields(schema)).toEqual({ topLevel: [], nested: ["location.address", "sellers.name"] });
});

it.each([null, true, [], { properties: [] }, { allOf: 1 }, { $ref: "#/%" }, { $ref: "#/a/b" }, { $ref: "other.json" }])(
  "§5.3: the invalid or external schema %j has no contact field",
  (schema) => expect(findContactFields(schema)).toEqual({ topLevel: [], nested: [] }),
);

it("§5.3: neither depth nor references that double at each step hide a field", () => {
  let deepSchema = withProperties("email");
  for (let level = 0; level < 50_000; level++) deepSchema = { allOf: [deepSchema] };
  const buildNextRef = (step) => ({ $ref: `#/$defs/${step + 1}` });
  const $defs = [
    ...Array.from({ length: 200 }, (_, step) => ({ anyOf: [buildNextRef(step), buildNextRef(step)] })),
    withProperties("phone"),
  ];
  expect(findContactFields({ allOf: [deepSchema, buildNextRef(-1)], $defs }).topLevel.sort()).toEqual([
    "email",
    "phone",
  ]);
});
