import { getTopLevelProperties, listSubschemas } from "../../schemas/rules/contact-fields.ts";
import { isObject } from "../../schemas/rules/shape.ts";

/** The constraints on one tool argument, normalized across JSON Schema generators. */
export interface SchemaField {
  /** Empty if the schema declares no type. */
  types: unknown[];
  /** The `enum` and `const` values. Empty if any value is allowed. */
  allowedValues: unknown[];
  maxLength: number;
  maximum: number;
  getItemField(): SchemaField;
}

/** The arguments of a tool. `get` resolves each field lazily, so a large schema is cheap. */
export interface SchemaFields {
  names: string[];
  required: string[];
  get(name: string): SchemaField | undefined;
}

export function getSchemaFields(inputSchema: unknown): SchemaFields {
  const properties = getTopLevelProperties(inputSchema);
  const subschemas = listSubschemas(inputSchema, inputSchema);
  const branches = new Set(subschemas.flatMap(({ anyOf, oneOf }) => [anyOf, oneOf].flat()));
  // A field that only one anyOf or oneOf branch requires is optional.
  const branchSchemas = new Set(listSubschemas(inputSchema, { allOf: [...branches] }));
  const resolvedFields = new Map<string, SchemaField>();
  return {
    names: [...properties.keys()],
    required: subschemas.flatMap((schema) =>
      Array.isArray(schema.required) && !branchSchemas.has(schema) ? schema.required.map(String) : [],
    ),
    get(name) {
      if (properties.has(name) && !resolvedFields.has(name)) {
        resolvedFields.set(name, resolveField(inputSchema, properties.get(name)));
      }
      return resolvedFields.get(name);
    },
  };
}

/** Generators put enums behind `$ref`, write them as a union of constants, and write "optional" as a union with null. */
function resolveField(root: unknown, schema: unknown): SchemaField {
  const subschemas = listSubschemas(root, schema);
  const getLowestBound = (keyword: string): number =>
    subschemas.reduce(
      (lowestBound, { [keyword]: bound }) => (typeof bound === "number" ? Math.min(lowestBound, bound) : lowestBound),
      Infinity,
    );
  return {
    types: subschemas.flatMap(({ type }) => type ?? []).filter((type) => type !== "null"),
    allowedValues: subschemas
      .flatMap((subschema) => subschema.const ?? subschema.enum ?? [])
      .filter((value) => value !== null),
    maxLength: getLowestBound("maxLength"),
    maximum: getLowestBound("maximum"),
    getItemField: () => resolveField(root, subschemas.map(({ items }) => items).find(isObject)),
  };
}
