import type { DeclaredServer } from "../../schemas/json/generated/holder-descriptor.ts";
import { limits } from "../../schemas/rules/limits.ts";
import { createProblem, type Problem } from "../../schemas/rules/problems.ts";
import { CONSENT_LINK_TOOLS, SEARCH_TOOL } from "../../schemas/rules/protocol.ts";
import { exceedsDepth, isObject } from "../../schemas/rules/shape.ts";
import { quoteText } from "../../schemas/rules/text.ts";
import type { Query } from "../registry/query.ts";
import { ArgumentMappingError, mapArguments, type WishValues } from "../tool-arguments/map-arguments.ts";
import { getSchemaFields, type SchemaFields } from "../tool-arguments/schema-fields.ts";
import { buildSampleQuery, getFirstAllowedValue } from "./sample-query.ts";

// Each warning comes from running the sender's own argument mapping on a sample wish. Nothing is sent.

const INTENT_CODE_TOOLS: readonly string[] = CONSENT_LINK_TOOLS.slice(1);
const TYPICAL_STATEMENT_LENGTH = 200;
const MAX_WARNING_COUNT = 5;

/** A variation of the minimal wish. */
interface WishSample {
  description: string;
  query?: Partial<Query>;
  wish?: Partial<WishValues>;
}

/** Finds what would prevent a resolver from calling the tools in `schemas`, although the server passes §5. */
export function findSenderWarnings(declared: DeclaredServer, schemas: Map<string, unknown>): Problem[] {
  return [...schemas].flatMap(([toolName, schema]) =>
    INTENT_CODE_TOOLS.includes(toolName)
      ? findIntentCodeWarnings(toolName, getSchemaFields(schema))
      : findWishWarnings(toolName, schema, declared),
  );
}

function findWishWarnings(toolName: string, schema: unknown, declared: DeclaredServer): Problem[] {
  const fields = getSchemaFields(schema);
  const sampleQuery = buildSampleQuery(declared, fields);
  const getRejectionReason = (toolFields: SchemaFields, sample?: WishSample): string | undefined => {
    const query = { ...sampleQuery, ...sample?.query };
    try {
      mapArguments(toolFields, query, { statement: "x", language: query.language, ...sample?.wish });
      return undefined;
    } catch (error) {
      if (error instanceof ArgumentMappingError) return error.reason;
      throw error;
    }
  };

  const reason = getRejectionReason(fields);
  if (reason) {
    // The mapping stops at a missing statement, so it runs again with one to reveal the next reason.
    const nextReason = fields.get("statement")
      ? undefined
      : getRejectionReason(getSchemaFields(addStatementField(schema)));
    const message = `${toolName} cannot accept any wish: ${nextReason ? `${reason}, and ${nextReason}` : reason}.`;
    return [createProblem("wish-unsupported", { message })];
  }
  const samples = [...listWishSamples(toolName, fields), ...listQuerySamples(declared, fields, schema)];
  return samples
    .flatMap((sample) => {
      const sampleReason = getRejectionReason(fields, sample);
      const message = `${toolName} cannot accept a wish ${sample.description}: ${sampleReason}.`;
      const code = sample.wish?.hiddenLimit ? "hidden-limit-unsupported" : "wish-unsupported";
      return sampleReason ? [createProblem(code, { message })] : [];
    })
    .slice(0, MAX_WARNING_COUNT);
}

function addStatementField(schema: unknown): unknown {
  const root = isObject(schema) ? schema : {};
  return { ...root, properties: { ...(isObject(root.properties) && root.properties), statement: {} } };
}

function listWishSamples(toolName: string, fields: SchemaFields): WishSample[] {
  const samples: WishSample[] = [
    {
      description: `of ${TYPICAL_STATEMENT_LENGTH} characters`,
      wish: { statement: "x".repeat(TYPICAL_STATEMENT_LENGTH) },
    },
    { description: "without a language", wish: { language: undefined } },
  ];
  if (toolName === SEARCH_TOOL) return [...samples, { description: "with a result limit", wish: { limit: 10 } }];
  const currency =
    fields.names.map((name) => /^hiddenLimit([a-z]{3})$/i.exec(name)?.[1]).find(Boolean) ??
    getFirstAllowedValue(fields, "currency")?.match(/^[a-z]{3}$/i)?.[0] ??
    "EUR";
  return [
    ...samples,
    { description: "with buyBy and niceToHave", wish: { buyBy: "2099-12-31", niceToHave: "x" } },
    { description: "with a hidden limit", wish: { hiddenLimit: 9000, currency: currency.toUpperCase() } },
  ];
}

/** Returns a sample for each declared value of a required field. An optional field is omitted, and cannot fail. */
function listQuerySamples(declared: DeclaredServer, { required }: SchemaFields, schema: unknown): WishSample[] {
  const listSamples = (key: keyof Query, fieldNames: string[], values: string[]): WishSample[] =>
    fieldNames.some((name) => required.includes(name))
      ? values.map((value) => ({ description: `for the declared ${key} ${quoteText(value)}`, query: { [key]: value } }))
      : [];
  const samples = [
    ...listSamples("country", ["country"], declared.countries),
    ...listSamples("category", ["category"], declared.categories),
    ...listSamples("language", ["lang", "language"], declared.languages),
  ];
  if (samples.length === 0 || exceedsDepth(schema, limits.jsonDepth)) return [];
  // Each sample scans the required names and the enums. The bound keeps the total cost linear in the size of a response.
  return samples.slice(0, limits.serverReplyBytes / JSON.stringify(schema).length);
}

/** The sender passes only `intentCode`, and optionally `since`, to these tools. */
function findIntentCodeWarnings(toolName: string, { names, required }: SchemaFields): Problem[] {
  const otherRequiredNames = required.filter((name) => name !== "intentCode").slice(0, MAX_WARNING_COUNT);
  const reasons = [
    ...(names.length > 0 && !names.includes("intentCode") ? ["it has no intentCode property"] : []),
    ...(otherRequiredNames.length > 0 ? [`it requires ${otherRequiredNames.map(quoteText).join(", ")}`] : []),
  ];
  const message = `${toolName} cannot be called with intentCode alone: ${reasons.join(", and ")}.`;
  return reasons.length > 0 ? [createProblem("intent-code-unsupported", { message })] : [];
}
