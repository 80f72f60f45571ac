import { isObject } from "./shape.ts";

type Schema = Record<string, unknown>;
type ReferenceResolver = (reference: unknown) => unknown;

/** §5.3 */
const CONTACT_FIELD_NAMES = new Set(["email", "e-mail", "phone", "telephone", "name", "address", "contact"]);
const MAX_NESTED_FIELD_COUNT = 10;

/** §5.3: finds contact data properties in a tool's input schema. A nested one is a path such as `location.address`. */
export function findContactFields(inputSchema: unknown): { topLevel: string[]; nested: string[] } {
  const resolveReference = createReferenceResolver(inputSchema);
  // Keyed by lower-case name, so that each field is reported once.
  const topLevel = new Map<string, string>();
  const nested = new Set<string>();
  // The traversal is iterative and visits each subschema once, so its cost is linear despite cycles and depth.
  const visited = new Set<Schema>();
  const queue: [path: string, schema: unknown][] = [["", inputSchema]];
  for (const [path, schema] of queue) {
    for (const subschema of collectSubschemas(schema, resolveReference, visited)) {
      for (const [name, property] of listProperties(subschema)) {
        if (CONTACT_FIELD_NAMES.has(name.toLowerCase())) {
          if (path === "") topLevel.set(name.toLowerCase(), name);
          else if (nested.size < MAX_NESTED_FIELD_COUNT) nested.add(path + name);
        }
        queue.push([`${path}${name}.`, property]);
      }
      for (const item of [subschema.items, subschema.prefixItems, subschema.additionalProperties].flat()) {
        if (isObject(item)) queue.push([path || "*.", item]);
      }
    }
  }
  return { topLevel: [...topLevel.values()], nested: [...nested] };
}

/** Returns the schema of each tool argument, including those behind a root `allOf`, `anyOf`, `oneOf` or local `$ref`. */
export function getTopLevelProperties(inputSchema: unknown): Map<string, unknown> {
  // Reversed, so that for a duplicate name the definition nearest the root wins.
  return new Map(listSubschemas(inputSchema, inputSchema).reverse().flatMap(listProperties));
}

/** Returns `schema` and every subschema of `root` that applies to the same value. */
export function listSubschemas(root: unknown, schema: unknown): Schema[] {
  return collectSubschemas(schema, createReferenceResolver(root), new Set());
}

function collectSubschemas(schema: unknown, resolveReference: ReferenceResolver, visited: Set<Schema>): Schema[] {
  const subschemas: Schema[] = [];
  const queue = [schema];
  for (const subschema of queue) {
    if (!isObject(subschema) || visited.has(subschema)) continue;
    visited.add(subschema);
    subschemas.push(subschema);
    for (const branches of [subschema.allOf, subschema.anyOf, subschema.oneOf]) {
      if (Array.isArray(branches)) for (const branch of branches) queue.push(branch);
    }
    if (subschema.$ref) queue.push(resolveReference(subschema.$ref));
  }
  return subschemas;
}

function listProperties({ properties }: Schema): [string, unknown][] {
  return isObject(properties) ? Object.entries(properties) : [];
}

/** Resolves `#/a/pointer` and `#anchor`. An external reference resolves to `undefined` and is never fetched. */
function createReferenceResolver(root: unknown): ReferenceResolver {
  let anchors: Map<unknown, Schema> | undefined;
  return (reference) => {
    if (typeof reference !== "string" || !reference.startsWith("#")) return undefined;
    if (reference.startsWith("#/") || reference === "#") return resolvePointer(root, reference);
    anchors ??= indexAnchors(root);
    return anchors.get(reference.slice(1));
  };
}

function resolvePointer(root: unknown, fragment: string): unknown {
  try {
    const tokens = decodeURIComponent(fragment).split("/").slice(1);
    return tokens.reduce((node, token) => (node as Schema)[token.replaceAll("~1", "/").replaceAll("~0", "~")], root);
  } catch {
    // The percent-encoding is invalid, or the pointer passes through a missing node.
    return undefined;
  }
}

function indexAnchors(root: unknown): Map<unknown, Schema> {
  const anchors = new Map<unknown, Schema>();
  const queue = [root];
  for (const node of queue) {
    if (isObject(node) && node.$anchor) anchors.set(node.$anchor, node);
    if (typeof node === "object" && node !== null) for (const child of Object.values(node)) queue.push(child);
  }
  return anchors;
}
