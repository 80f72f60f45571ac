import { getPrimarySubtag } from "../../schemas/rules/language-tags.ts";
import { quoteText } from "../../schemas/rules/text.ts";
import type { Query } from "../registry/query.ts";
import { getSchemaFields, type SchemaField, type SchemaFields } from "./schema-fields.ts";

export interface WishValues {
  statement: string;
  language?: string;
  buyBy?: string;
  niceToHave?: string;
  hiddenLimit?: number;
  currency?: string;
  /** The maximum number of search results. */
  limit?: number;
}

export interface MappedArguments {
  arguments: Record<string, unknown>;
  /** The optional fields of the wish that the schema does not declare. */
  leftOut: string[];
}

/** The tool's schema cannot represent the wish without changing its meaning. */
export class ArgumentMappingError extends Error {
  override name = "ArgumentMappingError";
  readonly code: "wish-not-taken" | "currency-not-taken";
  /** A clause about the tool, such as `it also requires "colour"`. */
  readonly reason: string;

  constructor(code: ArgumentMappingError["code"], reason: string, remedy = "") {
    super(`The holder cannot accept this wish, so nothing was sent: ${reason}.${remedy && ` ${remedy}`}`);
    this.code = code;
    this.reason = reason;
  }
}

type FieldValues = Record<string, string | number | undefined>;

const MAX_REPORTED_FIELD_COUNT = 5;

/** Maps a wish to the arguments of a tool. No value is truncated, rounded or converted to another currency. */
export function mapArguments(fields: SchemaFields, query: Query, wish: WishValues): MappedArguments {
  const { statement, language, hiddenLimit, currency = "", limit, ...optionalValues } = wish;
  if (!fields.get("statement")) throw createUnsupportedWishError("it has no field for the statement");

  const values: FieldValues = {
    statement,
    ...optionalValues,
    ...(hiddenLimit !== undefined && mapHiddenLimit(fields, hiddenLimit, currency)),
    // limit is an upper bound, so the schema's lower maximum also satisfies it.
    limit: limit && Math.min(limit, fields.get("limit")?.maximum ?? limit),
    country: findAllowedValue(fields.get("country"), query.country),
    category: findAllowedValue(fields.get("category"), query.category),
    lang: findAllowedValue(fields.get("lang"), language),
    language: findAllowedValue(fields.get("language"), language),
  };
  const mappedArguments = Object.fromEntries(
    Object.entries(values).flatMap(([name, value]) => {
      const field = fields.get(name);
      return field && value !== undefined ? [[name, coerceValue(name, value, field)] as const] : [];
    }),
  );

  const missingNames = fields.required.filter((name) => !Object.hasOwn(mappedArguments, name));
  if (!language && missingNames.some((name) => /^lang(uage)?$/.test(name))) {
    throw createUnsupportedWishError("it requires a language");
  }
  if (missingNames.length > 0) {
    const names = missingNames.slice(0, MAX_REPORTED_FIELD_COUNT).map(quoteText).join(", ");
    throw createUnsupportedWishError(`it also requires ${names}`);
  }
  return { arguments: mappedArguments, leftOut: Object.keys(optionalValues).filter((name) => !fields.get(name)) };
}

/** Returns `holderCode` in the type that the schema declares for `intentCode`, or unchanged if either type is valid. */
export function mapIntentCode(inputSchema: unknown, holderCode: string | number): string | number {
  const types = getSchemaFields(inputSchema).get("intentCode")?.types ?? [];
  const acceptsNumber = types.includes("number") || types.includes("integer");
  if (acceptsNumber === types.includes("string")) return holderCode;
  const isNumeric = String(Number(holderCode)) === String(holderCode);
  return acceptsNumber && isNumeric ? Number(holderCode) : String(holderCode);
}

function mapHiddenLimit(fields: SchemaFields, amount: number, currency: string): FieldValues {
  const namesByCurrency = new Map(
    fields.names.flatMap((name) => {
      const code = /^hiddenLimit([a-z]{3})$/i.exec(name)?.[1];
      return code ? [[code.toUpperCase(), name] as const] : [];
    }),
  );
  const fieldName = namesByCurrency.get(currency);
  if (fieldName) return { [fieldName]: amount };
  const allowedCurrency = fields.get("hiddenLimit") && findAllowedValue(fields.get("currency"), currency);
  if (allowedCurrency) return { hiddenLimit: amount, currency: allowedCurrency };
  const supportedCurrencies = [...namesByCurrency.keys()].join(" or ");
  throw new ArgumentMappingError(
    "currency-not-taken",
    `it accepts no hidden limit in ${currency}`,
    `Amounts are never converted: the person can ${supportedCurrencies && `give a limit in ${supportedCurrencies}, or `}omit the limit.`,
  );
}

/** Returns the field's spelling of `code`, or undefined if its enum does not contain it. */
function findAllowedValue(field: SchemaField | undefined, code: string | undefined): string | undefined {
  if (!field || code === undefined) return undefined;
  if (field.allowedValues.length === 0) return code;
  const expected = code.toLowerCase();
  return field.allowedValues
    .filter((value) => typeof value === "string")
    .find((value) => [value.toLowerCase(), getPrimarySubtag(value)].includes(expected));
}

function coerceValue(name: string, value: string | number, field: SchemaField): unknown {
  const requiresArray = field.types.includes("array") && !field.types.includes(typeof value);
  return requiresArray ? [coerceScalar(name, value, field.getItemField())] : coerceScalar(name, value, field);
}

function coerceScalar(name: string, value: string | number, field: SchemaField): string | number {
  const { types, maxLength, maximum } = field;
  const acceptsType = (type: string): boolean => types.length === 0 || types.includes(type);
  if (typeof value === "number") {
    if (value > maximum) throw createUnsupportedWishError(`its ${name} is at most ${maximum}`);
    if (acceptsType("number") || (acceptsType("integer") && Number.isInteger(value))) return value;
    if (!acceptsType("string")) {
      throw createUnsupportedWishError(`its ${name} is ${acceptsType("integer") ? "a whole number" : "not a number"}`);
    }
  }
  const text = String(value);
  if (!acceptsType("string")) throw createUnsupportedWishError(`its ${name} is not a string`);
  if ([...text].length > maxLength) throw createUnsupportedWishError(`its ${name} is at most ${maxLength} characters`);
  return text;
}

function createUnsupportedWishError(reason: string): ArgumentMappingError {
  return new ArgumentMappingError("wish-not-taken", reason);
}
