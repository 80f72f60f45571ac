import { expect, it } from "vitest";
import { parseQuery } from "../../../../discovery/registry/query.ts";

const parseFields = (fields) => parseQuery({ country: "SK", category: "vehicle", ...fields });

it.each([
  ["SK", ["sk", "Slovakia", "Slovensko", "SVK", "svk", " slovak republic "]],
  ["CZ", ["Czechia", "Czech Republic", "Česko", "cesko", "Česká republika", "CZE"]],
  ["AT", ["Austria", "Österreich", "Rakúsko"]],
  ["HU", ["Magyarország"]],
])("reads the country %s from its codes and names", (code, names) => {
  expect(names.map((country) => parseFields({ country }).country)).toEqual(names.map(() => code));
});

it.each([
  ["sk", ["sk-SK", "Slovak", "slovenčina", "slovensky", "slk"]],
  ["cs", ["Czech", "čeština", "ces"]],
  ["de", ["German", "Deutsch"]],
])("reads the language %s from its tags and names", (code, names) => {
  expect(names.map((language) => parseFields({ language }).language)).toEqual(names.map(() => code));
});

it.each([null, "null", ""])("treats the language %j as absent", (language) => {
  expect(parseFields({ language })).toStrictEqual({ country: "SK", category: "vehicle" });
});

it.each([
  [{ country: "Atlantis" }, "not a country code"],
  [{ country: "null" }, "not a country code"],
  [{ country: 421 }, "must be text; received number"],
  [{ category: "null" }, "category is missing"],
  [{ language: "Elvish" }, "not a language code"],
])("refuses %j", (fields, reason) => {
  expect(() => parseFields(fields)).toThrow(reason);
});
