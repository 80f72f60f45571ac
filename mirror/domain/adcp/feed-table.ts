import type { Entry } from "../../../schemas/json/generated/registry.ts";
import type { Report } from "../../../schemas/json/generated/report.ts";

/** The reporting feed has one row per listed server. Every format has these columns, in this order. */
export const FEED_COLUMNS = {
  host: "STRING",
  operator: "STRING",
  url: "STRING",
  binding: "STRING",
  profiles: "STRING",
  countries: "STRING",
  categories: "STRING",
  languages: "STRING",
  status: "STRING",
  problem: "STRING",
  checked_at: "TIMESTAMP",
  last_ok_at: "TIMESTAMP",
  verdict: "STRING",
} as const;

export type FeedRow = Record<keyof typeof FEED_COLUMNS, string | null>;

/** Returns a function that maps an entry to its rows. Lists are joined by spaces; only a mirror has verdicts. */
export function createRowMapper({ hosts }: Pick<Report, "hosts">): (entry: Entry) => FeedRow[] {
  const verdicts = new Map(hosts.map(({ id, verdict }) => [id, verdict]));
  return ({ id, declared: { operator }, servers }) =>
    servers.map(({ declared, observed }) => ({
      host: id,
      operator: operator.name,
      url: declared.url,
      binding: declared.binding,
      profiles: declared.profiles.join(" "),
      countries: declared.countries.join(" "),
      categories: declared.categories.join(" "),
      languages: declared.languages.join(" "),
      status: observed.status,
      problem: observed.problem ?? null,
      checked_at: observed.checkedAt ?? null,
      last_ok_at: observed.lastOkAt ?? null,
      verdict: verdicts.get(id) ?? null,
    }));
}
