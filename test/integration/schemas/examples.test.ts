import { readFileSync } from "node:fs";
import { expect, it } from "vitest";
import { validate as validateDescriptor } from "../../../schemas/json/generated/holder-descriptor.ts";
import { validate as validateRegistry } from "../../../schemas/json/generated/registry.ts";
import { validate as validateSubmitReply } from "../../../schemas/json/generated/submit-reply.ts";

it.each([
  ["holder-descriptor-sk", validateDescriptor],
  ["holder-descriptor-cz", validateDescriptor],
  ["registry-sk-cz", validateRegistry],
  ["submit-reply-listed", validateSubmitReply],
])("the example %s matches its schema, with unknown fields too", (name, validate) => {
  const example = JSON.parse(
    readFileSync(new URL(`../../../schemas/json/examples/${name}.json`, import.meta.url), "utf8"),
  );
  expect(validate(example)).toBe(true);
  expect(validate({ ...example, unknown: 1 })).toBe(true);
  expect(validate({})).toBe(false);
});
