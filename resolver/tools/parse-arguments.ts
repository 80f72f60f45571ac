import { isAbsent } from "../../discovery/registry/query.ts";
import { IstoError } from "../../schemas/rules/errors.ts";
import { isObject } from "../../schemas/rules/shape.ts";
import { quoteText } from "../../schemas/rules/text.ts";
import type { ObjectSchema, ToolArguments } from "./types.ts";

const MAX_PROBLEM_COUNT = 8;

/** Drops the arguments that a model passed as null, "null" or "", and rejects unknown and missing ones. */
export function parseArguments(schema: ObjectSchema, input: unknown): ToolArguments {
  if (!isObject(input)) throw createArgumentError("expected a JSON object");
  const args = Object.fromEntries(Object.entries(input).filter(([, value]) => !isAbsent(value)));
  const unknownNames = Object.keys(args).filter(
    (name) => schema.additionalProperties === false && !Object.hasOwn(schema.properties, name),
  );
  const missingNames = isBareContinuation(args) ? [] : (schema.required ?? []).filter((name) => !(name in args));
  const problems = [
    ...missingNames.map((name) => `${name} is missing`),
    ...unknownNames.map((name) => `this tool has no argument ${quoteText(name)}`),
  ];
  if (problems.length > 0) throw createArgumentError(problems.slice(0, MAX_PROBLEM_COUNT).join("; "));
  return args;
}

/** Whether the call identifies an earlier request without repeating its wish. */
export function isBareContinuation(args: ToolArguments): boolean {
  return "requestId" in args && !("statement" in args);
}

/** Models pass an all-digit code as a number. */
export function readString(args: ToolArguments, name: string): string | undefined {
  const value = args[name];
  if (value === undefined) return undefined;
  if (typeof value === "string" || typeof value === "number") return String(value).trim();
  throw createArgumentError(`${name} must be a string`);
}

export function readBoolean(args: ToolArguments, name: string): boolean {
  const text = String(args[name] ?? false).toLowerCase();
  if (text === "true" || text === "false") return text === "true";
  throw createArgumentError(`${name} must be true or false`);
}

export function readPositiveInteger(args: ToolArguments, name: string): number | undefined {
  if (args[name] === undefined) return undefined;
  const text = String(args[name]).trim();
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw createArgumentError(`${name} must be a positive integer`);
}

export function createArgumentError(problem: string): IstoError {
  return new IstoError("input", `Invalid arguments: ${problem}.`);
}
