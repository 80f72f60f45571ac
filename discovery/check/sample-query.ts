import type { DeclaredServer } from "../../schemas/json/generated/holder-descriptor.ts";
import type { Query } from "../registry/query.ts";
import type { SchemaFields } from "../tool-arguments/schema-fields.ts";

/** Returns a query that the server serves. Without declared values (`isto check --url`), its schema supplies them. */
export function buildSampleQuery(
  { countries, categories, languages }: DeclaredServer,
  fields: SchemaFields,
): Required<Query> {
  const getAllowedValue = (name: string) => getFirstAllowedValue(fields, name);
  return {
    country: countries[0] ?? getAllowedValue("country") ?? "SK",
    category: categories[0] ?? getAllowedValue("category") ?? "vehicle",
    language: languages[0] ?? getAllowedValue("lang") ?? getAllowedValue("language") ?? "en",
  };
}

export function getFirstAllowedValue(fields: SchemaFields, name: string): string | undefined {
  return fields.get(name)?.allowedValues.find((value) => typeof value === "string");
}
