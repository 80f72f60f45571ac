import { findSortedIndex } from "../domain/binary-search.ts";
import { type CapacityUsage, computeCapacityUsage } from "../domain/capacity.ts";
import type { HostRecord } from "../domain/host-record.ts";

/** The in-memory copy of the host records. */
export interface HostIndex {
  get(host: string): HostRecord | undefined;
  /** Ordered by host. The returned array is never modified. */
  list(): readonly HostRecord[];
  /** Undefined deletes the record. */
  set(host: string, record: HostRecord | undefined): void;
  getCapacityUsage(): CapacityUsage;
}

export function createHostIndex(): HostIndex {
  const records = new Map<string, HostRecord>();
  let usage: CapacityUsage = { entryCount: 0, byteCount: 0 };
  let sortedRecords: readonly HostRecord[] = [];
  const changedHosts = new Set<string>();

  /** Copies the unchanged records without reading them. */
  function mergeChanges(): HostRecord[] {
    const merged: HostRecord[] = [];
    let index = 0;
    for (const host of [...changedHosts].sort()) {
      for (const end = findSortedIndex(sortedRecords, "host", host); index < end; index++) {
        merged.push(sortedRecords[index] as HostRecord);
      }
      if (sortedRecords[index]?.host === host) index++;
      const record = records.get(host);
      if (record) merged.push(record);
    }
    return merged.concat(sortedRecords.slice(index));
  }

  return {
    get: (host) => records.get(host),
    list() {
      if (changedHosts.size > 0) sortedRecords = mergeChanges();
      changedHosts.clear();
      return sortedRecords;
    },
    set(host, record) {
      usage = computeCapacityUsage(usage, records.get(host)?.entry, record?.entry);
      if (record) records.set(host, record);
      else records.delete(host);
      changedHosts.add(host);
    },
    getCapacityUsage: () => usage,
  };
}
