import { parseRemovalClass } from "../../../discovery/log/removal-object.ts";
import type { UpstreamLeafRow } from "../../db/witness/upstream-log-repository.ts";
import type { HostRecord } from "../../domain/host-record.ts";
import { fetchMissingObjects, isDelistingRow } from "../witness/log-objects.ts";
import type { SyncContext } from "./sync-context.ts";

/** Copies the public class of each removal in `rows` to the record of the host, if upstream does not list it. */
export async function saveRemovalClasses(context: SyncContext, rows: UpstreamLeafRow[]): Promise<void> {
  const { hosts } = context;
  const isUnclaimed = (record: HostRecord | undefined): boolean => typeof record?.comparison?.claim === "string";
  const delistingRows = rows.filter((row) => isUnclaimed(hosts.get(row.host)) && isDelistingRow(row));
  const updates = (await fetchMissingObjects(context, delistingRows)).map(({ host, object_body: body }) => {
    const removalClass = body === null ? undefined : parseRemovalClass(body);
    return hosts.update(host, (record) =>
      record?.comparison && isUnclaimed(record) && record.comparison.removalClass !== removalClass
        ? { ...record, comparison: { ...record.comparison, removalClass } }
        : record,
    );
  });
  await Promise.all(updates);
}
