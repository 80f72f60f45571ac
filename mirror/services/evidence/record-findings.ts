import type { HostFinding } from "../../../discovery/evidence/evidence-schema.ts";
import { createSaltedLogObject, hashText } from "../../../discovery/log/leaf.ts";
import type { HostRepository } from "../../db/host-repository.ts";
import { queueVerdictLeaf } from "../../db/log/verdict-queue.ts";
import type { Db } from "../../db/types.ts";
import { hasFinding, saveHostFinding, storedSignedList } from "../../db/witness/finding-repository.ts";
import { findUpstreamLeaf, storedUpstreamLog } from "../../db/witness/upstream-log-repository.ts";
import { isUnloggedField, matchesClaim } from "../../domain/claims.ts";
import type { Comparison, HostRecord, LastCheck } from "../../domain/host-record.ts";
import { isDelistingRow, readLoggedEntry } from "../witness/log-objects.ts";
import { proveStoredLeaf } from "../witness/stored-tree.ts";

type CheckedRecord = HostRecord & { comparison: Comparison; lastCheck: LastCheck };

/** Returns `hosts` with an `update` that stores each finding's evidence in the transaction that stores its verdict. */
export function withFindingRecorder(hosts: HostRepository, now: () => number): HostRepository {
  return {
    ...hosts,
    update: (host, updater) =>
      hosts.update(host, async (before, context) => {
        const after = await updater(before, context);
        if (after !== before && isChecked(after)) await recordVerdict(context.transaction, before, after, now());
        return after;
      }),
  };
}

function isChecked(record: HostRecord | undefined): record is CheckedRecord {
  return record?.comparison !== undefined && record.lastCheck !== undefined;
}

/** This mirror's own log gets a leaf for each finding, and for each later change of that host's verdict. */
async function recordVerdict(db: Db, before: HostRecord | undefined, record: CheckedRecord, now: number) {
  const { host } = record;
  const { verdict, since, differences, reason, removalClass } = record.comparison;
  if (verdict === "pending") return;
  const isVerdictNew = before?.comparison?.verdict !== verdict;
  if (verdict === "differs" || verdict === "omitted") {
    const id = hashText(JSON.stringify([verdict, since, differences, reason]));
    if (!(await hasFinding(db, host, id))) await saveHostFinding(db, host, id, await buildFinding(db, record, now));
    const isUnchanged = JSON.stringify(before?.comparison?.differences) === JSON.stringify(differences);
    if (!isVerdictNew && isUnchanged) return;
  } else if (!isVerdictNew || !before?.lastCheck || !(await hasFinding(db, host))) return;
  const object = createSaltedLogObject({ host, verdict, reason, differences, removalClass });
  await queueVerdictLeaf(db, { host, time: now, object });
}

async function buildFinding(db: Db, record: CheckedRecord, now: number): Promise<HostFinding> {
  const { comparison, lastCheck, entry } = record;
  const { verdict, since, reason, differences, claim } = comparison;
  const loggedLeaf = await proveClaim(db, record);
  // The signed list is the whole list, so it is retained only for what no leaf proves.
  const needsSignedList = !loggedLeaf || differences.some(({ field }) => isUnloggedField(field));
  return {
    recordedAt: new Date(now).toISOString(),
    verdict,
    since: new Date(since).toISOString(),
    reason,
    differences,
    upstreamEntry: typeof claim === "object" ? claim : null,
    observation: {
      checkedAt: new Date(lastCheck.at).toISOString(),
      descriptor: lastCheck.listingStatus,
      problems: lastCheck.problems.map(({ code, message }) => ({ code, message })),
      entry,
    },
    loggedLeaf,
    signedList: needsSignedList ? await storedSignedList.read(db) : undefined,
  };
}

/** The host's last leaf in upstream's log, if that leaf states the claim that this mirror has compared. */
async function proveClaim(db: Db, { host, comparison: { claim } }: CheckedRecord): Promise<HostFinding["loggedLeaf"]> {
  const row = await findUpstreamLeaf(db, host);
  const checkpoint = row && (await storedUpstreamLog.read(db))?.checkpoint;
  if (!row || !checkpoint) return undefined;
  const entry = readLoggedEntry(row);
  const isClaimLogged = typeof claim === "object" ? entry && matchesClaim(claim, entry) : isDelistingRow(row);
  return isClaimLogged ? proveStoredLeaf(db, checkpoint, row) : undefined;
}
