import type { Logger } from "pino";
import type { CheckPool } from "../discovery/check/check-pool.ts";
import type { HttpClient } from "../net/http/http-client.ts";
import { MINUTE } from "../schemas/rules/limits.ts";
import { startPeriodicTask } from "../util/periodic-task.ts";
import type { RegistryServerConfig } from "./config.ts";
import { loadHostRepository } from "./db/host-repository.ts";
import { createLeaseManager } from "./db/lease-manager.ts";
import { pruneExpiredRows } from "./db/prune.ts";
import { saveStoreMode } from "./db/store-mode.ts";
import { loadSyncRepository } from "./db/sync-repository.ts";
import type { Store } from "./db/types.ts";
import { startCheckScheduler } from "./services/checks/check-scheduler.ts";
import { createHostChecker } from "./services/checks/host-checker.ts";
import { startMcpRegistryLookup } from "./services/checks/mcp-registry-lookup.ts";
import { withFindingRecorder } from "./services/evidence/record-findings.ts";
import type { BackgroundTask } from "./services/interfaces.ts";
import { startCosignatureCollector } from "./services/log/cosignature-collector.ts";
import { createMissingLogOrigin, listLogKeys } from "./services/log/log-signer.ts";
import { getPinnedUrl } from "./services/log/pinned-url.ts";
import { createMissingKeys } from "./services/publishing/keys.ts";
import { createSnapshotPublisher } from "./services/publishing/snapshot-publisher.ts";
import { createReferenceMode } from "./services/reference-mode.ts";
import { createMirrorMode } from "./services/upstream/mirror-mode.ts";
import { createUpstreamSync } from "./services/upstream/upstream-sync.ts";

export interface RegistryServicesDependencies {
  config: RegistryServerConfig;
  store: Store;
  httpClient: HttpClient;
  checkPool: CheckPool;
  logger: Logger;
  now(): number;
  shutdownSignal: AbortSignal;
}

/** Initializes the store and constructs the services, in reference or mirror mode. */
export async function createRegistryServices(dependencies: RegistryServicesDependencies) {
  const { config, store, now, shutdownSignal } = dependencies;
  await initializeStore(dependencies);
  const hostRepository = await loadHostRepository(store, now);
  const hosts = config.mirror ? withFindingRecorder(hostRepository, now) : hostRepository;
  const leases = createLeaseManager(store, now, shutdownSignal, config.timings.leaseDurationMs);
  const commonDependencies = { ...dependencies, hosts, leases };

  const { mirror, mcpRegistry } = config;
  const mirrorDependencies = mirror && {
    ...commonDependencies,
    mirror,
    syncRepository: await loadSyncRepository(store),
  };
  const mode = mirrorDependencies ? createMirrorMode(mirrorDependencies) : createReferenceMode(config);
  const upstream = mirrorDependencies && createUpstreamSync(mirrorDependencies);
  const checker = createHostChecker({ ...commonDependencies, mode });
  const publisher = await createSnapshotPublisher({ ...commonDependencies, mode });

  function startBackgroundTasks(): BackgroundTask[] {
    return [
      publisher.start(),
      startCheckScheduler({ ...commonDependencies, checker }),
      startPeriodicTask(dependencies, "pruning", MINUTE, () => pruneExpiredRows(store.db, now())),
      ...(config.witnesses ? [startCosignatureCollector({ ...commonDependencies, publisher }, config.witnesses)] : []),
      ...(upstream ? [upstream.start()] : []),
      ...(mcpRegistry ? [startMcpRegistryLookup(commonDependencies, mcpRegistry)] : []),
    ];
  }

  return { services: { ...commonDependencies, checker, publisher, upstream }, startBackgroundTasks };
}

async function initializeStore({ config, store, logger }: RegistryServicesDependencies): Promise<void> {
  const { db, isShared } = store;
  await saveStoreMode(db, config.mirror ? "mirror" : "reference");
  const isStoreNew = await createMissingKeys(db);
  if (await createMissingLogOrigin(store, config.publicUrl)) {
    logger.info({ logKey: (await listLogKeys(db))[0] }, "started a transparency log with a new origin");
  }
  if (!isStoreNew) return;
  logger.warn(
    { store: isShared ? "PostgreSQL" : config.dataDirectory, pin: await getPinnedUrl(db, config) },
    "created a new store and a new signing key; if this is not the first start, check --data and --database",
  );
}
