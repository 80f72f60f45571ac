import { hash, randomBytes } from "node:crypto";
import type { FindResult, Holder } from "../../../discovery/registry/result.ts";
import { getRegistrableDomain } from "../../../schemas/rules/scope.ts";
import { iterateInBatches } from "../../../util/iterate-in-batches.ts";
import type { ToolResult } from "../types.ts";
import { findStartIndex, parseCursor, takePage } from "./pagination.ts";
import { MAX_HEADER_BYTES, truncateFields } from "./size-limit.ts";

const CURSOR_PATTERN = /^([\da-f]{16})\.(\d{6}[\da-f]{16})$/;

/** A list that fits one result keeps the registry's order. A longer one is paged in a random order (§3, §7.2). */
export async function createFindResult(found: FindResult, cursor: string | undefined): Promise<ToolResult> {
  const header = truncateFields({ ...found, holders: [] }, ["miss", "message", "registry"], MAX_HEADER_BYTES);
  if (cursor === undefined) {
    const { items, fields } = takePage({ header, items: found.holders, startIndex: 0, formatCursor: String });
    if (!fields.nextCursor) return { ...header, holders: items, ...fields };
  }
  const [seed = randomBytes(8).toString("hex"), lastSortKey = ""] = parseCursor(cursor, CURSOR_PATTERN);
  const entries = await sortBySeed(found.holders, seed);
  const pagedHeader = {
    ...header,
    next: "These holders are a random sample, not a ranking. Pass nextCursor as cursor only if the person wants more.",
  };
  const { items, fields } = takePage({
    header: pagedHeader,
    items: entries.map(({ holder }) => holder),
    startIndex: findStartIndex(entries, ({ sortKey }) => sortKey > lastSortKey),
    formatCursor: (nextIndex) => `${seed}.${entries[nextIndex - 1]?.sortKey}`,
  });
  return { ...(fields.nextCursor ? pagedHeader : header), holders: items, ...fields };
}

/**
 * Orders the holders in rounds of one per registrable domain, so that extra entries do not improve a domain's position.
 * A sort key depends only on the seed and the domain's own entries, so a cursor stays valid when the list changes.
 */
async function sortBySeed(holders: Holder[], seed: string) {
  const entryCounts = new Map<string, number>();
  const entries: { holder: Holder; sortKey: string }[] = [];
  for await (const batch of iterateInBatches(holders)) {
    for (const holder of batch) {
      const domain = getRegistrableDomain(holder.host);
      const round = entryCounts.get(domain) ?? 0;
      entryCounts.set(domain, round + 1);
      const digest = hash("sha256", `${seed} ${domain}`).slice(0, 16);
      entries.push({ holder, sortKey: `${String(round).padStart(6, "0")}${digest}` });
    }
  }
  return entries.sort((left, right) => (left.sortKey < right.sortKey ? -1 : 1));
}
