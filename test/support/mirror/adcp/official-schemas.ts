import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Ajv } from "ajv";
import formats from "ajv-formats";
import { findSharedPath } from "../../prerequisites.ts";

export const officialSchemas = findSharedPath("adcp/schemas");

const SCHEMA_BASE_URL = "https://adcontextprotocol.org/schemas/3.2.0-beta.10";
const SUBSTITUTE_FILES = {
  "protocol/get-adcp-capabilities-response.json": "excerpts/get-adcp-capabilities-response.principal.json",
  "protocol/get-brand-identity-response.json": "beta.5/get-brand-identity-response.json",
  "brand.json": "beta.5/brand.json",
};

/** AdCP's schemas by their path, all under one release's ids. */
export function readOfficialSchemas() {
  const releaseFiles = ["core", "enums", "protocol"].flatMap((directory) =>
    readdirSync(join(officialSchemas, directory)).map((name) => [`${directory}/${name}`, `${directory}/${name}`]),
  );
  return [...releaseFiles, ...Object.entries(SUBSTITUTE_FILES)].map(([path, file]) => {
    const text = readFileSync(join(officialSchemas, file), "utf8").replaceAll("3.2.0-beta.5", "3.2.0-beta.10");
    return { path, schema: { ...JSON.parse(text), $id: `${SCHEMA_BASE_URL}/${path}` } };
  });
}

let ajv;

/** Resolves to the validation errors of `value` under AdCP's schema at `path`. */
export async function getOfficialSchemaErrors(path, value) {
  // The brand schemas reference enums that are unavailable, so those resolve to an empty schema.
  ajv ??= formats.default(
    new Ajv({
      strict: false,
      loadSchema: async () => ({}),
      schemas: readOfficialSchemas().map(({ schema }) => schema),
    }),
  );
  const validate = await ajv.compileAsync(ajv.schemas[`${SCHEMA_BASE_URL}/${path}`].schema);
  return validate(value) ? [] : validate.errors;
}

/** Does nothing if the schemas are unavailable, which conformance.test.ts reports. */
export async function assertMatchesOfficialSchema(path, value) {
  const errors = officialSchemas ? await getOfficialSchemaErrors(path, value) : [];
  if (errors.length > 0) throw new Error(`Value does not match ${path}: ${JSON.stringify({ errors, value })}`);
}
