import type { HttpClient } from "../../../net/http/http-client.ts";
import { IstoError } from "../../../schemas/rules/errors.ts";
import type { MirrorConfig, RegistryServerConfig } from "../../config.ts";
import type { HostRepository } from "../../db/host-repository.ts";
import type { LeaseManager } from "../../db/lease-manager.ts";
import type { SyncRepository } from "../../db/sync-repository.ts";
import type { Store } from "../../db/types.ts";
import { createVerdictContext, type SyncState } from "../../domain/sync-state.ts";
import type { BackgroundTask, SyncResult, UpstreamSync } from "../interfaces.ts";
import { type ScheduledTask, type ScheduledTaskDependencies, startScheduledTask } from "../scheduled-task.ts";
import { acceptPendingLog } from "../witness/log-trust.ts";
import { createClaimWriter } from "./claim-writer.ts";
import { createPeerComparer } from "./peer-comparer.ts";
import { syncList } from "./sync-list.ts";
import { logVerdictChanges } from "./verdict-log.ts";

export interface UpstreamSyncDependencies extends ScheduledTaskDependencies {
  config: Pick<RegistryServerConfig, "timings">;
  mirror: MirrorConfig;
  store: Store;
  hosts: HostRepository;
  syncRepository: SyncRepository;
  leases: LeaseManager;
  httpClient: HttpClient;
  now(): number;
}

/** Runs under the sync lease, and returns the state to sync from, or undefined to skip the sync. */
type StatePreparer = (state: SyncState) => SyncState | undefined | Promise<SyncState>;

const PEER_NOT_COMPARED = "Not compared: no list from upstream has been applied yet.";

/** Makes the next sync download the whole list, with no reference to a position in upstream's log. */
function discardListPosition(state: SyncState): SyncState {
  const appliedList = state.appliedList && { ...state.appliedList, validators: undefined, logSize: undefined };
  return { ...state, appliedList };
}

/** `start()` begins the periodic syncs with upstream and the comparisons with peers. */
export function createUpstreamSync(dependencies: UpstreamSyncDependencies): UpstreamSync & { start(): BackgroundTask } {
  const { config, mirror, store, hosts, syncRepository, leases, logger, now } = dependencies;
  const { retryDelayMs, syncThrottleMs } = config.timings;
  const getVerdictContext = () => createVerdictContext(syncRepository.getState() ?? {}, mirror, now());
  const claimWriter = createClaimWriter({ store, hosts, getVerdictContext });
  const { comparePeers } = createPeerComparer({ ...dependencies, claimWriter });
  let syncTask: ScheduledTask | undefined;
  let isSyncRequested = true;
  let throttledUntil = 0;
  let peersComparedAt = 0;

  async function loadState(): Promise<SyncState> {
    await syncRepository.loadChanges();
    const state = syncRepository.getState();
    return state?.url === mirror.upstream.url ? state : { url: mirror.upstream.url, clockMs: state?.clockMs };
  }

  function runSync(prepareState: StatePreparer): Promise<SyncState> {
    return leases.run("sync", async (signal) => {
      const previous = await loadState();
      const prepared = await prepareState(previous);
      if (!prepared) return previous;
      const state = await syncList({ ...dependencies, claimWriter }, prepared, signal);
      await syncRepository.saveState(state);
      const { problem } = state;
      if (problem && problem !== previous.problem) logger.warn({ problem }, "upstream has a problem");
      if (!problem && previous.problem) logger.info("upstream has recovered");
      return state;
    });
  }

  /** The absolute value makes a sync due after a large backward step of the clock. */
  function getSyncDelayMs({ attemptedAt = 0, appliedList }: SyncState): number {
    const intervalMs = appliedList ? mirror.syncIntervalMs : Math.min(mirror.syncIntervalMs, retryDelayMs);
    return intervalMs - Math.abs(now() - attemptedAt);
  }

  async function syncIfDue(): Promise<number> {
    const state = await loadState();
    const delayMs = Math.max(isSyncRequested ? 0 : getSyncDelayMs(state), throttledUntil - performance.now());
    if (delayMs > 0) return delayMs;
    const wasRequested = isSyncRequested;
    isSyncRequested = false;
    // Another instance may have synced while this one waited for the lease.
    await runSync((latest) => (wasRequested || getSyncDelayMs(latest) <= 0 ? latest : undefined));
    throttledUntil = performance.now() + syncThrottleMs;
    return syncThrottleMs;
  }

  async function comparePeersIfDue(): Promise<number> {
    const delayMs = mirror.syncIntervalMs - Math.abs(now() - peersComparedAt);
    if (delayMs > 0) return delayMs;
    if ((await leases.tryRun("peers", comparePeers))?.result) peersComparedAt = now();
    return syncThrottleMs;
  }

  async function syncWithPeers(prepareState: StatePreparer): Promise<SyncResult> {
    const state = await runSync(prepareState);
    const peerReports =
      (await leases.run("peers", comparePeers)) ?? mirror.peers.map(({ url }) => ({ url, problem: PEER_NOT_COMPARED }));
    const peers = peerReports.map(({ url, problem }) => ({ url, problem }));
    return { problem: state.problem ?? null, failed: state.isStale ?? false, peers };
  }

  logVerdictChanges({ hosts, logger });
  return {
    start() {
      syncTask = startScheduledTask(dependencies, "upstream sync", syncIfDue);
      const peerTask = startScheduledTask(dependencies, "peer comparison", comparePeersIfDue);
      return { completion: Promise.all([syncTask.completion, peerTask.completion]) };
    },
    requestSync() {
      isSyncRequested = true;
      syncTask?.runWithin(0);
    },
    sync: (scope) => syncWithPeers((state) => (scope === "whole" ? discardListPosition(state) : state)),
    acceptLog: () =>
      syncWithPeers(async (state) => {
        await acceptPendingLog(store);
        return discardListPosition(state);
      }),
    acceptQuarantinedList: () =>
      syncWithPeers((state) => {
        if (!state.quarantinedList) throw new IstoError("refused", "No list from upstream is quarantined.");
        return { ...state, quarantinedList: { ...state.quarantinedList, accepted: true } };
      }),
  };
}
