import type { Logger } from "pino";
import type { HttpClient } from "../../../net/http/http-client.ts";
import { getErrorMessage } from "../../../schemas/rules/errors.ts";
import { HOUR, SECOND } from "../../../schemas/rules/limits.ts";
import { isCallerRevoked } from "../../db/adcp/caller-repository.ts";
import { getDestinationTarget, saveDeliveryResults } from "../../db/adcp/delivery-health-repository.ts";
import {
  clearDeliveredSequence,
  type DeliveryJob,
  markJobDelivered,
  postponeJob,
} from "../../db/adcp/delivery-job-repository.ts";
import { findPrincipal, saveConfiguration } from "../../db/adcp/principal-repository.ts";
import type { Db, Store } from "../../db/types.ts";
import { withWriteLock } from "../../db/write-lock.ts";
import type { DestinationGeneration, SetupState } from "../../domain/adcp/principal-record.ts";
import type { SnapshotPublisher } from "../../services/interfaces.ts";
import { S3_OFFERING } from "../rules/supported-features.ts";
import { enqueueEvent } from "../webhooks/enqueue-event.ts";
import type { DestinationClient } from "./destination-client.ts";
import type { ReportConfig } from "./report-config.ts";
import { createS3Destination } from "./s3-destination.ts";
import { createS3PrefixClient } from "./s3-prefix-client.ts";
import { createWarehouseDestination } from "./warehouse-destination.ts";

export interface DeliveryJobDependencies {
  reportConfig: ReportConfig;
  agentUrl: string;
  store: Store;
  publisher: Pick<SnapshotPublisher, "getSnapshot">;
  httpClient: HttpClient;
  logger: Logger;
  now(): number;
  notifyWorkers(): void;
}

/** Advances a destination by one step: reading its proof, probing it, or delivering the current snapshot. */
export async function runDeliveryJob(
  dependencies: DeliveryJobDependencies,
  job: DeliveryJob,
  signal: AbortSignal,
): Promise<void> {
  const { reportConfig, store, publisher, logger, now } = dependencies;
  const { subject, ref } = job;

  async function saveHealth(transaction: Db, failure?: string): Promise<void> {
    if (!(await findActiveDestination(transaction, job))) return;
    await saveDeliveryResults(transaction, [
      { subject, target: getDestinationTarget(ref), attemptedAt: now(), failure },
    ]);
  }

  /** Resolves to whether the destination advanced. */
  async function verifyDestination(client: DestinationClient, setup: SetupState): Promise<boolean> {
    if (setup === "probeMismatch") return false;
    let nextSetup: SetupState = "unproven";
    if (await client.hasProof()) nextSetup = setup === "unproven" ? "unprobed" : await client.runProbe();
    if (nextSetup !== setup) await saveSetupState(dependencies, job, nextSetup);
    return nextSetup === "unprobed" || nextSetup === "proven";
  }

  /** Resolves to whether the snapshot was delivered. */
  async function deliverReport(client: DestinationClient): Promise<boolean> {
    // account_authority: the proof establishes where the caller can receive; only the grant authorizes the data.
    const isAuthorized = async () => (await findActiveDestination(store.db, job))?.principal.feed === "granted";
    const snapshot = publisher.getSnapshot();
    if (!snapshot.list || !(await isAuthorized())) return false;
    const outcome = await client.deliverSnapshot(snapshot, isAuthorized);
    if (outcome === "withheld") return false;
    await withWriteLock(store, async (transaction) => {
      await saveHealth(transaction, outcome === "denied" ? "access denied" : undefined);
      if (outcome === "denied") return;
      await markJobDelivered(transaction, ref, snapshot.changeSequence, now() + reportConfig.intervalMs);
    });
    // The location may have a new owner, so it must be proved again.
    if (outcome === "denied") await saveSetupState(dependencies, job, "unwritable");
    return outcome === "delivered";
  }

  try {
    const generation = (await findActiveDestination(store.db, job))?.generation;
    const client = generation && createDestinationClient(dependencies, generation, signal);
    if (client) {
      const { setup } = generation;
      if (await (setup === "proven" ? deliverReport(client) : verifyDestination(client, setup))) return;
    }
  } catch (error) {
    if (signal.aborted) return;
    const reason = getErrorMessage(error);
    logger.warn({ caller: subject, destination_ref: ref, reason }, "report delivery failed and will be retried");
    await withWriteLock(store, (transaction) => saveHealth(transaction, "storage unavailable"));
  }
  // The backoff starts at the first unsuccessful attempt, which may be long after `notBefore` if the list was unchanged.
  const backoffStartedAt = job.dueAt === job.notBefore ? now() : job.notBefore;
  const backoffMs = Math.min(Math.max(Math.round((now() - backoffStartedAt) / 10), SECOND), HOUR);
  await postponeJob(store.db, job, { notBefore: backoffStartedAt, dueAt: now() + backoffMs });
}

/** Undefined if the operator no longer configures the destination's transport. */
function createDestinationClient(
  { reportConfig: { s3, warehouseUrl }, httpClient }: DeliveryJobDependencies,
  generation: DestinationGeneration,
  signal: AbortSignal,
): DestinationClient | undefined {
  const { pattern, location } = generation.configuration;
  if (pattern === S3_OFFERING.pattern) {
    return s3 && createS3Destination(createS3PrefixClient(httpClient, s3, location, signal), generation);
  }
  return warehouseUrl ? createWarehouseDestination(warehouseUrl, generation, signal) : undefined;
}

/** Undefined if the generation has been replaced, suspended or retired, or its caller revoked. */
async function findActiveDestination(db: Db, { subject, ref }: DeliveryJob) {
  const principal = await findPrincipal(db, subject);
  const configuration = principal?.configuration;
  const generation = configuration?.destinations.find((candidate) => candidate.ref === ref);
  if (!principal || !configuration || !generation?.configuration.active) return undefined;
  return (await isCallerRevoked(db, subject)) ? undefined : { principal, configuration, generation };
}

/** version_coherence: a state change by the registry fires principal.changed and keeps the configuration version. */
async function saveSetupState(
  dependencies: DeliveryJobDependencies,
  job: DeliveryJob,
  setup: SetupState,
): Promise<void> {
  await withWriteLock(dependencies.store, async (transaction) => {
    const activeDestination = await findActiveDestination(transaction, job);
    if (!activeDestination) return;
    const { principal, configuration, generation } = activeDestination;
    const destinations = configuration.destinations.map((candidate) =>
      candidate === generation ? { ...candidate, setup } : candidate,
    );
    await saveConfiguration(transaction, job.subject, { ...configuration, destinations });
    await clearDeliveredSequence(transaction, job.ref);
    await enqueueEvent(dependencies, transaction, [principal], {
      notification_type: "principal.changed",
      reason: generation.setup === "proven" ? "proof_invalidated" : "destination_state_changed",
      destination_id: generation.configuration.destination_id,
    });
  });
  dependencies.notifyWorkers();
}
