import type { Query } from "../../discovery/registry/query.ts";
import type { Found } from "../../discovery/registry/result.ts";
import { findOnce } from "../../resolver/find-once.ts";
import { formatHolder, printLines, type ResolverFlags, reportFailure } from "./output.ts";

export async function runFind(query: Query, flags: ResolverFlags): Promise<void> {
  const result = await findOnce(query, flags);
  if (flags.json) printLines([JSON.stringify(result)]);
  else if (result.outcome === "found") printLines([...result.holders.map(formatHolder), "", ...formatFooter(result)]);
  reportFailure(result, flags);
}

function formatFooter({ registry }: Found): string[] {
  const { url, counted, signed, cosigners, fetchedAt, skipped, notSaved, attribution } = registry ?? {};
  return [
    "The order is no ranking, and a listing is not a certification.",
    `Read from ${counted?.join(", ") ?? url}${signed ? " (signed)" : ""} at ${fetchedAt}.`,
    ...(cosigners ? [`Cosigned by ${cosigners.map(({ name }) => name).join(", ")}.`] : []),
    ...(skipped ? [`Entries or servers that could not be read: ${skipped}.`] : []),
    ...(notSaved ? [`The list was not cached. ${notSaved}`] : []),
    ...(attribution ? [`Data: ${attribution}`] : []),
  ];
}
