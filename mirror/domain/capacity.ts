import type { Entry } from "../../schemas/json/generated/registry.ts";
import { KB, limits } from "../../schemas/rules/limits.ts";

/** Reserved per server for fields that any later check may add: a status, two times, a problem and the §8 result. */
const OBSERVED_FIELD_BYTES = 320;
const HEADER_BYTES = 4 * KB;

/** The size of the list, which must stay within the limits that readers enforce. */
export interface CapacityUsage {
  entryCount: number;
  byteCount: number;
}

const entrySizes = new WeakMap<Entry, number>();

export function computeCapacityUsage(usage: CapacityUsage, removed?: Entry, added?: Entry): CapacityUsage {
  if (removed === added) return usage;
  return {
    entryCount: usage.entryCount - (removed ? 1 : 0) + (added ? 1 : 0),
    byteCount: usage.byteCount - getEntrySize(removed) + getEntrySize(added),
  };
}

export function isWithinLimits({ entryCount, byteCount }: CapacityUsage): boolean {
  return entryCount <= limits.registryEntries && byteCount + HEADER_BYTES <= limits.registryBytes;
}

function getEntrySize(entry: Entry | undefined): number {
  if (!entry) return 0;
  let size = entrySizes.get(entry);
  if (size === undefined) {
    const servers = entry.servers.map(({ declared, observed: { tools, serverName } }) => ({
      declared,
      tools,
      serverName,
    }));
    size = Buffer.byteLength(JSON.stringify({ ...entry, servers })) + servers.length * OBSERVED_FIELD_BYTES;
    entrySizes.set(entry, size);
  }
  return size;
}
