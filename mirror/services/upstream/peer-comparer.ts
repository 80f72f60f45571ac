import type { Logger } from "pino";
import { downloadRegistry } from "../../../discovery/registry/download.ts";
import type { CacheValidators } from "../../../discovery/registry/download-options.ts";
import type { Source } from "../../../discovery/registry/source.ts";
import type { HttpClient } from "../../../net/http/http-client.ts";
import { type PeerReport, type Report, validate } from "../../../schemas/json/generated/report.ts";
import { IstoError } from "../../../schemas/rules/errors.ts";
import { decodeText, parseJson } from "../../../schemas/rules/json.ts";
import { limits } from "../../../schemas/rules/limits.ts";
import type { MirrorConfig } from "../../config.ts";
import type { HostRepository } from "../../db/host-repository.ts";
import type { SyncRepository } from "../../db/sync-repository.ts";
import { isSplitView } from "../../domain/split-view.ts";
import { toUpstreamReport } from "../../domain/sync-state.ts";
import type { ClaimWriter } from "./claim-writer.ts";

const SPLIT_VIEW_PROBLEM = "Upstream has given this peer a different list from ours.";

export interface PeerComparerDependencies {
  mirror: Pick<MirrorConfig, "peers">;
  hosts: Pick<HostRepository, "get">;
  syncRepository: SyncRepository;
  claimWriter: ClaimWriter;
  httpClient: HttpClient;
  logger: Logger;
  now(): number;
}

/** Compares this mirror with its peers. It only reads their files, so mirrors that name each other do not loop. */
export function createPeerComparer(dependencies: PeerComparerDependencies) {
  const { mirror, hosts, syncRepository, claimWriter, httpClient, logger, now } = dependencies;
  const peerLists = new Map<Source, { validators: CacheValidators; hosts: string[]; fetchedAt: string }>();

  async function fetchPeerList(peer: Source, signal: AbortSignal): Promise<void> {
    const cached = peerLists.get(peer);
    const options = { now: now(), previousValidators: cached?.validators, signal };
    const { document, validators } = await downloadRegistry(httpClient, peer, options, ({ id }) => id);
    const listedHosts = document?.entries ?? cached?.hosts ?? [];
    peerLists.set(peer, { validators, hosts: listedHosts, fetchedAt: new Date(now()).toISOString() });
  }

  async function comparePeer(peer: Source, upstream: Report["upstream"], signal: AbortSignal): Promise<PeerReport> {
    let problem: string | null;
    try {
      await fetchPeerList(peer, signal);
      const peerReport = await fetchPeerReport(httpClient, peer, signal);
      const getVerdict = (host: string) => hosts.get(host)?.comparison;
      problem = peerReport && isSplitView({ upstream, getVerdict }, peerReport) ? SPLIT_VIEW_PROBLEM : null;
    } catch (error) {
      if (!(error instanceof IstoError) || signal.aborted) throw error;
      problem = error.message;
    }
    const fetchedAt = peerLists.get(peer)?.fetchedAt ?? null;
    return { url: peer.url, fetchedAt, problem, splitView: problem === SPLIT_VIEW_PROBLEM };
  }

  return {
    /** Resolves to undefined before the first sync, when every host would appear to be listed only by a peer. */
    async comparePeers(signal: AbortSignal): Promise<PeerReport[] | undefined> {
      await syncRepository.loadChanges();
      const state = syncRepository.getState();
      if (!state?.appliedList) return undefined;
      const previousReports = syncRepository.getPeerReports();
      const reports = await Promise.all(mirror.peers.map((peer) => comparePeer(peer, toUpstreamReport(state), signal)));
      const peerHosts = new Set([...peerLists.values()].flatMap((list) => list.hosts));
      await claimWriter.savePeerHosts(peerHosts, peerLists.size === reports.length);
      if (reports.length + previousReports.length > 0) await syncRepository.savePeerReports(reports);
      for (const { url, problem } of reports) {
        const previousProblem = previousReports.find((report) => report.url === url)?.problem;
        if (problem && problem !== previousProblem) logger.warn({ peer: url, problem }, "peer comparison failed");
      }
      return reports;
    },
  };
}

/** Resolves to undefined for a plain registry, which has no report. */
async function fetchPeerReport(httpClient: HttpClient, peer: Source, signal: AbortSignal): Promise<Report | undefined> {
  const { status, body } = await httpClient.request(new URL("report.json", peer.url).href, {
    urlPolicy: "trusted",
    maxBytes: limits.registryBytes,
    timeoutMs: limits.registryFetchTimeoutMs,
    signal,
  });
  if (status === 404) return undefined;
  if (status !== 200) throw new IstoError("unavailable", `The request for report.json got HTTP ${status}.`);
  const report = parseJson(decodeText(body));
  if (validate(report)) return report;
  throw new IstoError("unavailable", "report.json does not match the report schema.");
}
