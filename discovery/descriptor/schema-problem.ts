import type { SchemaError } from "../../schemas/json/generated/holder-descriptor.ts";
import { createProblem, type Problem } from "../../schemas/rules/problems.ts";

/** The expected value of each field, by field name. */
const EXPECTED_VALUES: Record<string, string> = {
  descriptor: 'an object with "operator", "servers" and "registry"; isto init writes one',
  version: 'the string "0.2", or no such field',
  operator: 'an object such as { "name": "Example Ltd", "contact": "info@example.com" }',
  name: "the operator's name",
  contact: 'a role address such as "info@example.com"',
  servers: 'an array of objects, each with "url", "binding", "profiles", "countries", "categories" and "languages"',
  url: 'the server\'s URL, such as "https://www.example.com/mcp"',
  binding: '"mcp"',
  profiles: 'an array such as ["consent-link"]',
  countries: 'an array of two-letter ISO 3166-1 codes, such as ["SK", "CZ"]',
  categories: 'an array of "vehicle", "property" or URIs',
  languages: 'an array of BCP 47 tags, such as ["sk", "en"]',
  mcpRegistryName: 'the server\'s name in the MCP Registry, such as "com.example/intents", or no such field',
  deprecated: "true or false without quotes, or no such field",
  registry: '{ "listing": "requested", "terms": "<terms URL>" }',
  listing: '"requested" or "withdrawn"',
  terms: "the URL of the registry's terms",
};

const TYPE_NAMES: Record<string, string> = {
  array: "an array",
  object: "an object",
  string: "a string",
  boolean: "true or false",
};

/** Converts a validator error to a problem. The pointer contains only schema-defined names, never untrusted text. */
export function toSchemaProblem({ keyword, instancePath, params }: SchemaError): Problem {
  const pointer = keyword === "required" ? `${instancePath}/${params.missingProperty}` : instancePath;
  const field = pointer.match(/([a-z]+)[/\d]*$/i)?.[1] ?? "descriptor";
  const subject = /\d$/.test(pointer) ? `An item of "${field}"` : pointer ? `"${field}"` : "The descriptor";
  const message = `${subject} ${describeViolation(keyword, params)}.`;
  return createProblem("descriptor-invalid", { pointer, message, fix: `Expected ${EXPECTED_VALUES[field]}.` });
}

function describeViolation(keyword: string, params: SchemaError["params"]): string {
  switch (keyword) {
    case "required":
      return "is missing";
    case "type":
      return `is not ${TYPE_NAMES[String(params.type)]}`;
    case "minItems":
    case "minLength":
      return "is empty";
    case "maxLength":
      return `is longer than ${params.limit} characters`;
    default:
      return "has a value that is not allowed";
  }
}
