import { limits } from "../../../schemas/rules/limits.ts";
import { sanitizeText } from "../../../schemas/rules/text.ts";
import type { SchemaError } from "../schemas/generated/parts.ts";
import { AdcpTaskError } from "./task-error.ts";

const MAX_ISSUE_COUNT = 16;

export interface Validator<Request> {
  (data: unknown): data is Request;
  errors?: SchemaError[] | null;
}

/** Returns `args` if it is within the size limits and matches its schema. */
export function parseRequest<Request>(validate: Validator<Request>, args: unknown): Request {
  requireSizeLimits(args, "");
  if (!validate(args)) throw createSchemaError(validate.errors ?? []);
  return args;
}

export function requireUniqueIds<Key extends string>(items: Record<Key, string>[], key: Key, field: string): void {
  const ids = items.map((item) => item[key]);
  const duplicateIndex = ids.findIndex((id, index) => ids.indexOf(id) < index);
  if (duplicateIndex < 0) return;
  throw new AdcpTaskError("INVALID_REQUEST", `${key} must be unique.`, { field: `${field}[${duplicateIndex}].${key}` });
}

/** The schemas leave some strings unbounded, and collecting every error of a huge array would block the event loop. */
function requireSizeLimits(value: unknown, pointer: string): void {
  const createError = (limit: string) => {
    const field = toFieldPath(pointer);
    return new AdcpTaskError("INVALID_REQUEST", `${field} exceeds the limit of ${limit}.`, { field });
  };
  if (typeof value === "string" && value.length > limits.adcpTextLength) {
    throw createError(`${limits.adcpTextLength} characters`);
  }
  if (Array.isArray(value) && value.length > limits.adcpListItems) throw createError(`${limits.adcpListItems} items`);
  if (typeof value !== "object" || value === null) return;
  for (const [key, child] of Object.entries(value)) {
    if (key !== "context" && key !== "ext") requireSizeLimits(child, `${pointer}/${key}`);
  }
}

/** Converts the JSON pointer `/a/b/0` to AdCP's `a.b[0]`. */
function toFieldPath(pointer: string): string {
  return sanitizeText(pointer)
    .slice(1)
    .replace(/\/(\d+)/g, "[$1]")
    .replaceAll("/", ".");
}

function createSchemaError(errors: SchemaError[]): AdcpTaskError {
  // An `if` error only repeats that another error occurred.
  const issues = errors
    .filter(({ keyword }) => keyword !== "if")
    .slice(0, MAX_ISSUE_COUNT)
    .map(toIssue);
  const fields = issues.map(({ pointer }) => toFieldPath(pointer));
  const sentences = issues.map(({ message }, index) => `${fields[index] || "The request"} ${message}.`);
  return new AdcpTaskError("INVALID_REQUEST", sentences.join(" "), { field: fields[0], issues });
}

function toIssue({ keyword, instancePath, params, message = "is not valid" }: SchemaError) {
  const property = params.missingProperty ?? params.additionalProperty;
  const pointer = property === undefined ? instancePath : `${instancePath}/${sanitizeText(String(property), 64)}`;
  if (params.missingProperty) return { pointer, keyword, message: "is required" };
  if (Array.isArray(params.allowedValues)) {
    return { pointer, keyword, message: `must be one of ${params.allowedValues.join(", ")}` };
  }
  const isForbidden = ["additionalProperties", "not", "false schema"].includes(keyword);
  return { pointer, keyword, message: isForbidden ? "is not allowed" : message };
}
