import type { MirrorConfig } from "../../config.ts";
import type { SyncRepository } from "../../db/sync-repository.ts";
import { formatMirrorAttribution } from "../../domain/attribution.ts";
import { createVerdictContext, toUpstreamReport } from "../../domain/sync-state.ts";
import { computeVerdict } from "../../domain/verdict.ts";
import type { RegistryMode } from "../interfaces.ts";
import { createFirstSweep, type FirstSweepDependencies } from "./first-sweep.ts";

export interface MirrorModeDependencies extends FirstSweepDependencies {
  config: { publicUrl: string };
  mirror: MirrorConfig;
  syncRepository: SyncRepository;
}

/** A mirror takes its hosts from upstream, and compares each check with upstream's claim. */
export function createMirrorMode(dependencies: MirrorModeDependencies): RegistryMode {
  const { config, mirror, syncRepository } = dependencies;
  const { url } = mirror.upstream;
  const getState = () => syncRepository.getState() ?? { url };
  return {
    applyCheckResult: (record, now) => computeVerdict(record, createVerdictContext(getState(), mirror, now)),
    getNotReadyReason: createFirstSweep(dependencies).getNotReadyReason,
    getReportSources: () => ({ upstream: toUpstreamReport(getState()), peers: syncRepository.getPeerReports() }),
    getAttribution: () =>
      formatMirrorAttribution(config.publicUrl, { url, attribution: getState().appliedList?.attribution }),
    loadChanges: syncRepository.loadChanges,
    onChange: syncRepository.onChange,
  };
}
