import { InvalidArgumentError, Option } from "@commander-js/extra-typings";
import parseDuration from "parse-duration";
import { SECOND } from "../../schemas/rules/limits.ts";

export const createDataOption = () => new Option("--data <dir>", "the server's data directory").default("isto-data");

export const createDatabaseOption = () =>
  new Option("--database <url>", "a PostgreSQL database that several instances share, instead of the SQLite file");

export function createDurationOption<Usage extends string>(
  usage: Usage,
  description: string,
  defaultValue: string,
  maxValue = "20d",
) {
  const parseValue = (text: string) => parseDurationMs(text, maxValue);
  return new Option(usage, description).argParser(parseValue).default(parseValue(defaultValue), defaultValue);
}

function parseDurationMs(text: string, maxValue: string): number {
  // A bare number is rejected, because parse-duration would read it as milliseconds.
  const durationMs = /^(\s*\d+(\.\d+)?\s*[a-z]+)+\s*$/i.test(text) ? parseDuration(text) : null;
  if (durationMs !== null && durationMs >= SECOND && durationMs <= Number(parseDuration(maxValue)))
    return Math.round(durationMs);
  throw new InvalidArgumentError(`Expected a duration from 1s to ${maxValue} with its unit, such as 90s, 15m or 6h.`);
}
