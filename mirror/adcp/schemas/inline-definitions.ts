import { isObject } from "../../../schemas/rules/shape.ts";
import { schema as sharedSchema } from "./generated/parts.ts";

/** Resolves the $refs in `schema`, because a schema in tools/list cannot reference another file. */
export function inlineDefinitions(schema: Record<string, unknown>): Record<string, unknown> {
  const definitions = sharedSchema.$defs as Record<string, Record<string, unknown>>;
  return JSON.parse(JSON.stringify(schema), (_key, value) => {
    const name = isObject(value) && String(value.$ref).split("#/$defs/")[1];
    const definition = name && definitions[name];
    return definition ? inlineDefinitions(definition) : value;
  });
}
