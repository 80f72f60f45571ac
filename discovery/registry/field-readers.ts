import { parseHost } from "../../schemas/rules/hosts.ts";
import { isObject } from "../../schemas/rules/shape.ts";
import { sanitizeText } from "../../schemas/rules/text.ts";

// Lenient readers for untrusted JSON values. A value of the wrong type is read as absent.

export function readObject(value: unknown): Record<string, unknown> {
  return isObject(value) ? value : {};
}

export function readText(value: unknown, maxLength?: number): string | undefined {
  return (typeof value === "string" && sanitizeText(value, maxLength)) || undefined;
}

export function readStrings(value: unknown): string[] | undefined {
  return Array.isArray(value) ? value.filter((item) => typeof item === "string") : undefined;
}

export function readHost(value: unknown): string | undefined {
  try {
    return typeof value === "string" ? parseHost(value) : undefined;
  } catch {
    return undefined;
  }
}

/** The pattern is required because `Date.parse` accepts any text in parentheses. */
export function readTimestamp(value: unknown): string | undefined {
  const isValid = typeof value === "string" && /^\d{4}-[\d\-+:.TZ ]{5,35}$/i.test(value) && Date.parse(value) >= 0;
  return isValid ? value : undefined;
}

export function omitUndefined<Fields extends object>(fields: Fields): Fields {
  const result: Partial<Fields> = {};
  for (const name in fields) if (fields[name] !== undefined) result[name] = fields[name];
  return result as Fields;
}
