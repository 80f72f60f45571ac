import { CompactSign } from "jose";
import { formatListProof } from "../../../discovery/log/list-proof.ts";
import type { Entry } from "../../../schemas/json/generated/registry.ts";
import type { HostReport } from "../../../schemas/json/generated/report.ts";
import { limits } from "../../../schemas/rules/limits.ts";
import { DATA_LICENSE, PROTOCOL_VERSION } from "../../../schemas/rules/protocol.ts";
import { iterateInBatches } from "../../../util/iterate-in-batches.ts";
import type { LogAppend } from "../../db/log/tree-repository.ts";
import { getListedEntry, type HostRecord } from "../../domain/host-record.ts";
import { buildReport, getHostReport } from "../../domain/report.ts";
import {
  getNextSequence,
  getRenewalTime,
  type PublishedFile,
  type PublishState,
  type SnapshotHead,
} from "../../domain/snapshot-head.ts";
import type { Snapshot } from "../interfaces.ts";
import type { LogAppender } from "../log/log-appender.ts";
import type { FileSerializer } from "./file-serializer.ts";
import type { SigningKey } from "./keys.ts";

export interface SnapshotInput {
  previousHead: SnapshotHead | undefined;
  records: readonly HostRecord[];
  state: PublishState;
  attribution: string;
  signingKey: SigningKey;
  logAppender: LogAppender;
  serializeList: FileSerializer;
  serializeReport: FileSerializer;
  now: number;
}

export interface BuiltSnapshot {
  head: SnapshotHead;
  snapshot: Snapshot;
  /** Must be committed together with `head`. */
  logAppend?: LogAppend;
}

/** Builds and signs the next snapshot. It has no list unless `state.isListReady`. */
export async function buildSnapshot(input: SnapshotInput): Promise<BuiltSnapshot> {
  const { previousHead, records, state, attribution, signingKey, logAppender, now } = input;
  const sequence = getNextSequence(previousHead, now);
  const { entries, hostReports } = await collectItems(records, state.isListReady);
  const report = buildReport(hostReports, JSON.parse(state.sources), sequence);
  const reportFile = await input.serializeReport({ ...report, hosts: undefined }, hostReports);
  const prepared = state.isListReady && (await logAppender.prepareAppend({ entries, records, signingKey, now }));
  const list = prepared ? { ...prepared, ...(await buildList(input, entries, sequence, prepared.key)) } : undefined;

  const isUnchanged = previousHead && state.revisions.significant <= previousHead.revision && !list?.isChanged;
  const changeSequence = isUnchanged ? Math.min(previousHead.changeSequence, sequence) : sequence;
  const revision = state.revisions.latest;
  const head: SnapshotHead = { sequence, changeSequence, revision, sources: state.sources, report: reportFile.sha256 };
  if (!list) return { head, snapshot: { ...getSnapshotFields(head), entries, report, reportFile } };

  const { file, generatedAt, append: logAppend, key, listProof } = list;
  const size = listProof.index + 1;
  const jws = await signSnapshot(head, { registry: file.sha256, logKey: key, logSize: size }, signingKey, now);
  const log = { key, size, checkpoint: listProof.checkpoint, proof: formatListProof({ ...listProof, jws }) };
  head.list = { sha256: file.sha256, generatedAt, attribution, jws, log };
  return {
    head,
    logAppend,
    snapshot: { ...getSnapshotFields(head), entries, report, reportFile, list: { file, jws, log } },
  };
}

async function collectItems(records: readonly HostRecord[], isListReady: boolean) {
  const entries: Entry[] = [];
  const hostReports: HostReport[] = [];
  for await (const batch of iterateInBatches(records, 5000)) {
    for (const record of batch) {
      const [entry, hostReport] = [getListedEntry(record), getHostReport(record)];
      if (entry && isListReady) entries.push(entry);
      if (hostReport) hostReports.push(hostReport);
    }
  }
  return { entries, hostReports };
}

/** The properties of a `Snapshot` that come from its head. */
export function getSnapshotFields({ sequence, changeSequence, list }: SnapshotHead) {
  const generatedAt = new Date(list?.generatedAt ?? sequence).toISOString();
  return { sequence, changeSequence, generatedAt, attribution: list?.attribution ?? "" };
}

/**
 * An unchanged list keeps its date, and therefore its ETag, until it is due for renewal or `logKey` changes. Mirrors
 * learn `logKey` only with a new list, and would refuse a restored list that kept its date as a rollback.
 */
async function buildList(input: SnapshotInput, entries: readonly Entry[], sequence: number, logKey: string) {
  const { previousHead, serializeList, state, attribution, now } = input;
  const buildListFile = (time: number): Promise<PublishedFile> => {
    const generatedAt = new Date(time).toISOString();
    const header = { version: PROTOCOL_VERSION, generatedAt, license: DATA_LICENSE, attribution };
    return serializeList(header, entries);
  };

  const previousList = previousHead?.list;
  const canReuseList =
    previousList?.attribution === attribution &&
    previousList.log?.key === logKey &&
    previousHead?.revision === state.revisions.latest &&
    getRenewalTime(previousHead, now) > now;
  if (canReuseList) {
    const { sha256, generatedAt } = previousList;
    const file = await buildListFile(generatedAt);
    // The hashes differ if another version derived different entries from the same records.
    if (file.sha256 === sha256) return { file, generatedAt, isChanged: false };
  }
  return { file: await buildListFile(sequence), generatedAt: sequence, isChanged: canReuseList || !previousList };
}

function signSnapshot(
  head: SnapshotHead,
  listClaims: { registry: string; logKey: string; logSize: number },
  key: SigningKey,
  now: number,
): Promise<string> {
  const { sequence, changeSequence, report } = head;
  const [issuedAt, expiresAt] = [now, now + limits.signatureTtlMs].map((time) => new Date(time).toISOString());
  const claims = { sequence, changeSequence, issuedAt, expiresAt, ...listClaims, report };
  return new CompactSign(Buffer.from(JSON.stringify(claims)))
    .setProtectedHeader({ alg: "EdDSA", kid: key.id })
    .sign(key.privateKey);
}
