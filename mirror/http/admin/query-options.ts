import parseDuration from "parse-duration";
import { IstoError } from "../../../schemas/rules/errors.ts";
import { quoteText } from "../../../schemas/rules/text.ts";
import type { AuditFilter } from "../../db/audit-log-repository.ts";

interface RangeOptions {
  since?: string;
  limit?: string;
}

export function parseRangeOptions({ since, limit }: RangeOptions, now: number): Pick<AuditFilter, "since" | "limit"> {
  return {
    since: since === undefined ? undefined : parseSince(since.trim(), now),
    limit: limit === undefined ? undefined : parseLimit(limit.trim()),
  };
}

export function parseAuditFilter(
  options: RangeOptions & { action?: string; by?: string; subject?: string },
  now: number,
): AuditFilter {
  const { action, by: actor, subject } = options;
  return { action, actor, subjects: subject ? [subject] : undefined, ...parseRangeOptions(options, now) };
}

function parseSince(text: string, now: number): number {
  // A time without an offset is UTC, like every time that the commands print.
  const isoText = text.replace(/^(\d{4}-\d\d-\d\d)[T ]([\d:.]+)$/, "$1T$2Z");
  const time = /^\d{4}-\d\d-\d\d/.test(text) ? Date.parse(isoText) : Number.NaN;
  if (!Number.isNaN(time)) return time;
  const durationMs = /^(\d+(\.\d+)?\s*[a-z]+\s*)+$/i.test(text) ? parseDuration(text) : null;
  if (durationMs) return Math.round(now - durationMs);
  throw new IstoError(
    "input",
    `--since takes a date such as 2027-01-31 or a duration such as 24h, not ${quoteText(text)}.`,
  );
}

function parseLimit(text: string): number {
  if (/^[1-9]\d{0,8}$/.test(text)) return Number(text);
  throw new IstoError("input", `--limit takes a positive integer, not ${quoteText(text)}.`);
}
