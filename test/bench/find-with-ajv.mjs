import { readFileSync } from "node:fs";
import { Ajv2020 } from "ajv/dist/2020.js";
import formats from "ajv-formats";

// The baseline for `isto find`: parse a saved registry, validate it, filter it and print.
const [file, country, category] = process.argv.slice(2);
const readJson = (path) => JSON.parse(readFileSync(path, "utf8"));
const readSchema = (name) => readJson(new URL(`../../schemas/json/${name}.schema.json`, import.meta.url));

const ajv = formats(new Ajv2020({ strict: false }));
ajv.addSchema(readSchema("holder-descriptor"), "holder-descriptor.schema.json");
const registry = readJson(file);
if (!ajv.validate(readSchema("registry"), registry)) throw new Error(ajv.errorsText());

const holders = registry.entries.flatMap(({ id, declared: { operator }, servers }) =>
  servers
    .filter(
      ({ declared, observed }) =>
        observed.status === "active" && declared.countries.includes(country) && declared.categories.includes(category),
    )
    .map(({ declared, observed }) => ({
      host: id,
      operator: operator.name,
      ...declared,
      checkedAt: observed.checkedAt,
    })),
);
console.log(JSON.stringify({ holders }));
