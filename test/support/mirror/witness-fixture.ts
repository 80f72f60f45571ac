import { expect } from "vitest";
import { parseEvidenceFile } from "../../../discovery/evidence/evidence-file.ts";
import { verifyEvidence } from "../../../discovery/evidence/verify-evidence.ts";
import { HOUR, MINUTE } from "../../../schemas/rules/limits.ts";
import { startMockLog } from "./mock-log.ts";
import { startMirror } from "./mock-upstream.ts";

let fixtureCount = 0;

/** Starts three holders, a mock log that lists them, and a mirror that has confirmed them and syncs only on request. */
export async function startWitnessFixture(testNetwork, options = {}) {
  const prefix = `witness${++fixtureCount}`;
  const holders = ["a", "b", "c"].map((suffix) => testNetwork.addHolder(`${prefix}-${suffix}.example`));
  const entries = holders.map((holder) => holder.buildEntry());
  const log = await startMockLog(testNetwork, entries);
  const mirror = await startWitness(testNetwork, log.pin, options);
  await expect.poll(mirror.getHosts).toHaveLength(3);
  return { holders, entries, log, mirror };
}

export async function startWitness(testNetwork, upstreamUrl, options = {}, appOptions = {}) {
  const mirror = await startMirror(testNetwork, upstreamUrl, { syncInterval: MINUTE, ...options }, appOptions);
  const sync = async () => (await mirror.callAdmin("sync")).body;
  const witnessKey = (await mirror.callAdmin("witness-key")).body.key;
  const fetchEvidence = async (host) => (await mirror.get(`/registry/v0/evidence/${host}`)).text();
  return {
    ...mirror,
    witnessKey,
    sync,
    fetchEvidence,
    /** Syncs after the latest time at which a read of the whole list is due. */
    syncFullList() {
      mirror.clock.advance(HOUR);
      return sync();
    },
    async addCheckpoint(body) {
      const response = await fetch(`${mirror.url}/witness/add-checkpoint`, { method: "POST", body });
      return { status: response.status, type: response.headers.get("content-type"), text: await response.text() };
    },
    loadVerifiedEvidence: async (host, otherKeys = []) =>
      verifyEvidence(parseEvidenceFile(Buffer.from(await fetchEvidence(host))), [witnessKey, ...otherKeys]),
    listFindingKinds: async () => (await mirror.getReport()).upstream.logFindings?.map(({ kind }) => kind),
  };
}

export function withOperatorName(entry, name) {
  return { ...entry, declared: { operator: { ...entry.declared.operator, name } } };
}
