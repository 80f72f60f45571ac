import { randomInt } from "node:crypto";
import { type Download, downloadRegistry } from "../../../discovery/registry/download.ts";
import type { RegistryDocument } from "../../../discovery/registry/read.ts";
import type { Entry } from "../../../schemas/json/generated/registry.ts";
import { IstoError } from "../../../schemas/rules/errors.ts";
import { iterateInBatches } from "../../../util/iterate-in-batches.ts";
import { replaceSignedList, type SignedListFile } from "../../db/witness/finding-repository.ts";
import { iterateUpstreamLeaves, type UpstreamLeafRow } from "../../db/witness/upstream-log-repository.ts";
import { getFullReadDelayRange, isFullReadDue } from "../../domain/full-read-schedule.ts";
import { isClaimed } from "../../domain/host-record.ts";
import { decideListAcceptance, getFrozenListProblem } from "../../domain/list-acceptance.ts";
import type { SyncState } from "../../domain/sync-state.ts";
import { auditList, type ListAudit } from "../witness/audit-list.ts";
import { followLog } from "../witness/follow-log.ts";
import { saveEntryObjects } from "../witness/log-objects.ts";
import { updateLogTrust } from "../witness/log-trust.ts";
import { saveRemovalClasses } from "./removal-classes.ts";
import { summarizeEntries } from "./summarize-entries.ts";
import type { SyncContext } from "./sync-context.ts";

type ListDownload = Download & { document: RegistryDocument };

/** Downloads the list as an agent does, audits it against upstream's log if there is one, and applies it. */
export async function syncFullList(
  context: SyncContext,
  attempt: SyncState,
  { isConditional }: { isConditional: boolean },
): Promise<SyncState> {
  const { mirror, httpClient, signal } = context;
  const now = context.now();
  // With the pin's witnesses, this mirror would wait for its own cosignature.
  const source = { url: mirror.upstream.url, keys: mirror.upstream.keys };
  const download = await downloadRegistry(httpClient, source, {
    now,
    previousValidators: isConditional ? attempt.appliedList?.validators : undefined,
    getMinSequence: async (key) => attempt.sequences?.[key] ?? 0,
    shouldRetainSignedFiles: true,
    signal,
  }).catch((error) => (error instanceof IstoError && !signal.aborted ? error : Promise.reject(error)));
  if (download instanceof IstoError) return { ...attempt, problem: download.message, isStale: true };

  const { document, validators } = download;
  const { signed } = validators;
  const sequences = signed ? { ...attempt.sequences, [signed.key]: signed.sequence } : attempt.sequences;
  // Upstream can cause an unscheduled read, so that must not postpone the random one.
  const nextFullReadAt = isFullReadDue(attempt.nextFullReadAt, now)
    ? now + randomInt(...getFullReadDelayRange(mirror.syncIntervalMs))
    : attempt.nextFullReadAt;
  const state = { ...attempt, fetchedAt: now, lastFullReadAt: now, nextFullReadAt, sequences, isStale: undefined };
  if (document) {
    const audit = await auditDownload(context, { ...download, document }, now);
    signal.throwIfAborted();
    return applyList(context, state, { ...download, document }, audit);
  }
  const appliedList = state.appliedList && { ...state.appliedList, validators };
  const problem = appliedList && getFrozenListProblem(appliedList, now);
  return { ...state, appliedList, quarantinedList: undefined, problem };
}

/** The audit of a list whose upstream has no log, or no usable one. */
interface SkippedAudit {
  kind: "skipped";
  problem: string | undefined;
}

async function auditDownload(
  context: SyncContext,
  download: ListDownload,
  requestedAt: number,
): Promise<ListAudit | SkippedAudit> {
  const { document, validators } = download;
  const { state, problem } = await updateLogTrust(context, context.mirror.upstream, validators.logKey);
  if (!state) return { kind: "skipped", problem };
  const log = await followLog(context, state);
  if (log.problem !== undefined) return { kind: "skipped", problem: log.problem };
  const listTime = Date.parse(validators.signed?.issuedAt ?? document.generatedAt ?? "");
  const list = { entries: document.entries, listTime, requestedAt, signedFile: getSignedFile(download) };
  return auditList(context, log.checkpoint, list);
}

/** A list outside the log is applied, because agents read it and each false entry then gets its own verdict. */
async function applyList(
  context: SyncContext,
  state: SyncState,
  download: ListDownload,
  audit: ListAudit | SkippedAudit,
): Promise<SyncState> {
  const { mirror, store, hosts, claimWriter } = context;
  const { entries, generatedAt, attribution, skipped } = download.document;
  const logSize = audit.kind === "logged" ? audit.logSize : undefined;
  if (audit.kind === "replayed" || (logSize ?? Infinity) < (state.appliedList?.logSize ?? 0)) {
    const problem = audit.problem ?? "Upstream serves an older list than the last one in its log.";
    return { ...state, problem, isStale: true };
  }

  const entriesByHost = new Map<string, Entry>();
  for await (const batch of iterateInBatches(entries)) for (const entry of batch) entriesByHost.set(entry.id, entry);
  const now = context.now();
  await hosts.loadChanges();
  const claimedRecords = hosts.list().filter(isClaimed);
  const droppedRecords = claimedRecords.filter(({ host }) => !entriesByHost.has(host));
  const unexplainedRecords = droppedRecords.filter(({ lastCheck }) => lastCheck?.listingStatus !== "withdrawn");

  const counts = { claimedCount: claimedRecords.length, droppedCount: unexplainedRecords.length };
  const decision = decideListAcceptance(state, { generatedAt, ...counts }, { now, graceMs: mirror.graceMs });
  if (decision.kind === "refuse") return { ...state, problem: decision.problem, isStale: true };
  if (decision.kind === "quarantine") {
    const { quarantinedList, problem } = decision;
    // Each dropped host is checked once, so that a real withdrawal does not wait for the quarantine to end.
    const uncheckedRecords = unexplainedRecords.filter(
      ({ lastCheck }) => (lastCheck?.at ?? 0) <= quarantinedList.since,
    );
    await Promise.all(
      uncheckedRecords.map(({ host }) => hosts.update(host, (record) => record && { ...record, dueAt: now })),
    );
    return { ...state, quarantinedList, problem, isStale: true };
  }

  // Upstream's statements are stored first, because a new claim can become a finding at once.
  const unlistedRows: UpstreamLeafRow[] = [];
  for await (const rows of audit.kind === "skipped" ? [] : iterateUpstreamLeaves(store.db)) {
    await saveEntryObjects(store.db, rows, entriesByHost);
    unlistedRows.push(...rows.filter(({ host }) => !entriesByHost.has(host)));
  }
  await replaceSignedList(store, getSignedFile(download));
  await claimWriter.saveDroppedHosts(droppedRecords.map(({ host }) => host));
  await claimWriter.saveEntries(entries);
  await saveRemovalClasses(context, unlistedRows);

  const { digest, lastCheckAt } = await summarizeEntries(entries);
  const appliedList = {
    validators: download.validators,
    generatedAt,
    attribution,
    digest,
    skipped,
    lastCheckAt,
    logSize,
  };
  const problem = audit.problem ?? getFrozenListProblem(appliedList, now);
  return { ...state, appliedList, quarantinedList: undefined, problem };
}

function getSignedFile({ validators: { signed }, signedFiles }: Download): SignedListFile | undefined {
  return signed && signedFiles && { key: signed.key, sha256: signed.registry, ...signedFiles };
}
