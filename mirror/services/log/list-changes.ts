import type { Leaf } from "../../../discovery/log/leaf.ts";
import type { ListState } from "../../../discovery/log/list-digest.ts";
import { createRemovalObject } from "../../../discovery/log/removal-object.ts";
import { findExclusion } from "../../db/exclusion-repository.ts";
import type { HostObject } from "../../db/log/object-repository.ts";
import { findRemovedHosts } from "../../db/log/tree-repository.ts";
import type { Db } from "../../db/types.ts";
import { findWithdrawalTime } from "../../db/withdrawal-repository.ts";
import { findSortedItem } from "../../domain/binary-search.ts";
import type { HostRecord } from "../../domain/host-record.ts";

export interface ListChange {
  leaf: Leaf;
  /** The object of a removal. The caller has the objects of entries. */
  removalObject?: HostObject;
}

interface ListChangeInput {
  before: ListState;
  after: ListState;
  records: readonly HostRecord[];
  time: string;
}

/** One leaf for each host of `before` or `after`, which have only the hosts whose entry has changed. */
export async function findListChanges(
  db: Db,
  { before, after, records, time }: ListChangeInput,
): Promise<ListChange[]> {
  const addedHosts = [...after.keys()].filter((host) => !before.has(host));
  const removedHosts = await findRemovedHosts(db, addedHosts);
  const changes = [...after].map(([host, object]): ListChange => {
    const listingType = removedHosts.has(host) ? "reinstated" : "listed";
    return { leaf: { type: before.has(host) ? "changed" : listingType, time, host, object } };
  });

  for (const host of before.keys()) {
    if (after.has(host)) continue;
    changes.push(await createDelistingChange(db, host, findSortedItem(records, "host", host), time));
  }
  return changes;
}

async function createDelistingChange(
  db: Db,
  host: string,
  record: HostRecord | undefined,
  time: string,
): Promise<ListChange> {
  // A mirror keeps the record of a withdrawn host while upstream lists it.
  const isWithdrawn = record
    ? record.lastCheck?.listingStatus === "withdrawn"
    : (await findWithdrawalTime(db, host)) !== undefined;
  const exclusion = await findExclusion(db, host);
  if (!exclusion) return { leaf: { type: isWithdrawn ? "withdrawn" : "removed", time, host } };
  const object = createRemovalObject(host, exclusion.removalClass);
  return { leaf: { type: "removed", time, host, object: object.sha256 }, removalObject: { ...object, host } };
}
