import { type EvidenceFile, signEvidence } from "../../../discovery/evidence/evidence-file.ts";
import type { Evidence, SignedList } from "../../../discovery/evidence/evidence-schema.ts";
import type { Signer } from "../../../discovery/log/verifier-key.ts";
import { MB } from "../../../schemas/rules/limits.ts";
import type { HostRepository } from "../../db/host-repository.ts";
import type { Db } from "../../db/types.ts";
import { findSignedListGzip, listHostFindings, listLogFindings } from "../../db/witness/finding-repository.ts";
import { loadLogSigner } from "../log/log-signer.ts";

/** Anyone can request an export. Beyond this size, a finding's signed list is omitted, which `isto verify` reports. */
const MAX_LIST_BYTES = 16 * MB;

export interface EvidenceExportDependencies {
  db: Db;
  hosts: Pick<HostRepository, "get">;
  witnessSigner: Signer;
  publicUrl: string;
  upstreamUrl: string;
  now(): number;
}

/**
 * Signs with the witness key and the log key, so either verifies the file. `isto evidence` prints the first, which never
 * rotates. Resolves to undefined if there is no finding.
 */
export async function exportEvidence(
  { db, hosts, witnessSigner, publicUrl, upstreamUrl, now }: EvidenceExportDependencies,
  host: string,
): Promise<EvidenceFile | undefined> {
  const [findings, logFindings] = [await listHostFindings(db, host), await listLogFindings(db)];
  if (findings.length + logFindings.length === 0) return undefined;
  const evidence: Evidence = {
    host,
    mirror: publicUrl,
    upstream: upstreamUrl,
    exportedAt: new Date(now()).toISOString(),
    currentVerdict: hosts.get(host)?.comparison?.verdict ?? null,
    findings,
    logFindings,
    lists: await loadLists(
      db,
      [...findings, ...logFindings].flatMap(({ signedList }) => signedList ?? []),
    ),
  };
  return signEvidence(evidence, [witnessSigner, await loadLogSigner(db)]);
}

async function loadLists(db: Db, signedLists: SignedList[]): Promise<Evidence["lists"]> {
  const lists: Evidence["lists"] = {};
  let byteCount = 0;
  for (const sha256 of new Set(signedLists.map((list) => list.sha256))) {
    const gzip = await findSignedListGzip(db, sha256);
    byteCount += gzip?.length ?? 0;
    if (byteCount > MAX_LIST_BYTES) break;
    if (gzip) lists[sha256] = Buffer.from(gzip).toString("base64");
  }
  return lists;
}
