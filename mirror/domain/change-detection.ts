import { getListedEntry, type HostRecord } from "./host-record.ts";

/** Whether the entry, a status or the verdict has changed. New check times alone are not significant. */
export function hasSignificantChange(before: HostRecord | undefined, after: HostRecord | undefined): boolean {
  return serializeComparedFields(before) !== serializeComparedFields(after);
}

function serializeComparedFields(record: HostRecord | undefined): string {
  const entry = record && getListedEntry(record);
  const servers = entry?.servers.map(({ declared, observed }) => [
    declared,
    { ...observed, checkedAt: 0, lastOkAt: 0 },
  ]);
  const { verdict, differences, reason, removalClass } = record?.comparison ?? {};
  return JSON.stringify([entry?.declared, servers, verdict, differences, reason, removalClass]);
}
