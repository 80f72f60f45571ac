import { assertCurrent, MAX_SIGNATURE_BYTES, verifySignature } from "../../../discovery/registry/pin.ts";
import { requestFile, requireBody } from "../../../discovery/registry/request-file.ts";
import { IstoError } from "../../../schemas/rules/errors.ts";
import {
  iterateUpstreamLeaves,
  type UpstreamLeafRow,
  type UpstreamLogState,
} from "../../db/witness/upstream-log-repository.ts";
import { isFullReadDue, needsFullRead } from "../../domain/full-read-schedule.ts";
import { isClaimed } from "../../domain/host-record.ts";
import { getFrozenListProblem } from "../../domain/list-acceptance.ts";
import type { SyncState } from "../../domain/sync-state.ts";
import { followLog } from "../witness/follow-log.ts";
import { fetchMissingObjects, isDelistingRow, readLoggedEntry } from "../witness/log-objects.ts";
import { saveRemovalClasses } from "./removal-classes.ts";
import type { SyncContext } from "./sync-context.ts";

/** Each change costs a request, so beyond this many the whole list is cheaper. */
const MAX_CHANGE_COUNT = 200;

/**
 * Applies the leaves that upstream has appended since the last sync. Resolves to undefined, with the claims unchanged,
 * if the whole list must be read instead. That path diagnoses every irregularity, so this one reports none.
 */
export async function syncFromLog(
  context: SyncContext,
  state: SyncState,
  logState: UpstreamLogState,
): Promise<SyncState | undefined> {
  const { store, hosts, claimWriter } = context;
  const { appliedList } = state;
  await hosts.loadChanges();
  if (appliedList?.logSize === undefined || isFullReadRequired(context, state)) return undefined;
  const log = await followLog(context, logState);
  if (log.problem !== undefined) return undefined;
  const sequences = await verifyCurrentSignature(context, state, log.size);
  if (!sequences) return undefined;

  const changedRows: UpstreamLeafRow[] = [];
  for await (const rows of iterateUpstreamLeaves(store.db, appliedList.logSize)) {
    if (changedRows.push(...rows) > MAX_CHANGE_COUNT) return undefined;
  }
  const delistingRows = changedRows.filter(isDelistingRow);
  const droppedHosts = delistingRows.map(({ host }) => host).filter((host) => isClaimed(hosts.get(host)));
  // A list that drops most hosts may have to be quarantined.
  if (droppedHosts.length > 0 && droppedHosts.length > hosts.list().filter(isClaimed).length / 2) return undefined;
  const listingRows = changedRows.filter((row) => !isDelistingRow(row));
  const entries = (await fetchMissingObjects(context, listingRows)).map(readLoggedEntry);
  if (!entries.every((entry) => entry !== undefined)) return undefined;

  await claimWriter.saveDroppedHosts(droppedHosts);
  await claimWriter.saveEntries(entries);
  await saveRemovalClasses(context, delistingRows);
  return { ...state, fetchedAt: state.attemptedAt, sequences, appliedList: { ...appliedList, logSize: log.size } };
}

function isFullReadRequired({ hosts, mirror: { syncIntervalMs }, now: getTime }: SyncContext, state: SyncState) {
  const { problem, appliedList, nextFullReadAt, lastFullReadAt = 0 } = state;
  const now = getTime();
  return (
    problem !== undefined ||
    isFullReadDue(nextFullReadAt, now) ||
    getFrozenListProblem(appliedList ?? {}, now) !== undefined ||
    hosts.list().some((record) => needsFullRead(record, { now, lastFullReadAt, syncIntervalMs }))
  );
}

/**
 * A checkpoint has no date, so a pinned upstream must also have a current signature that is not behind its log.
 * Resolves to the updated sequences, or to undefined if it has none.
 */
async function verifyCurrentSignature(
  { mirror: { upstream }, httpClient, signal, now }: SyncContext,
  { sequences = {} }: SyncState,
  logSize: number,
): Promise<SyncState["sequences"]> {
  if (upstream.keys.length === 0) return sequences;
  try {
    const url = new URL("registry.jws", upstream.url).href;
    const response = await requestFile(httpClient, { url, maxBytes: MAX_SIGNATURE_BYTES, signal });
    const claims = await verifySignature(requireBody(response, "registry.jws"), upstream.keys);
    assertCurrent(claims, sequences[claims.key] ?? 0, now());
    return (claims.logSize ?? 0) >= logSize ? { ...sequences, [claims.key]: claims.sequence } : undefined;
  } catch (error) {
    if (error instanceof IstoError) return undefined;
    throw error;
  }
}
