import type { HttpClient } from "../../../net/http/http-client.ts";
import { getErrorMessage } from "../../../schemas/rules/errors.ts";
import { limits } from "../../../schemas/rules/limits.ts";
import type { RegistryServerConfig } from "../../config.ts";
import { storedCosignedSnapshot } from "../../db/log/log-documents.ts";
import { storedHead } from "../../db/snapshot-repository.ts";
import type { Store } from "../../db/types.ts";
import { withWriteLock } from "../../db/write-lock.ts";
import { type Cosignature, type LoggedList, mergeCosignatures } from "../../domain/cosigned-snapshot.ts";
import type { LogHead } from "../../domain/snapshot-head.ts";
import type { WitnessConfig } from "../../witness-options.ts";
import type { BackgroundTask, SnapshotPublisher } from "../interfaces.ts";
import { type ScheduledTaskDependencies, startScheduledTask } from "../scheduled-task.ts";
import { createWitnessClient, type WitnessClient } from "./witness-client.ts";

/** The retry delay doubles after each consecutive failure, up to this multiple of `timings.retryDelayMs`. */
const MAX_BACKOFF_FACTOR = 12;

export interface CosignatureCollectorDependencies extends ScheduledTaskDependencies {
  config: Pick<RegistryServerConfig, "timings">;
  store: Store;
  httpClient: HttpClient;
  publisher: Pick<SnapshotPublisher, "getSnapshot" | "onPublished">;
  now(): number;
}

interface WitnessState {
  url: string;
  client: WitnessClient;
  latest?: { checkpoint: string; cosignature: Cosignature; receivedAt: number };
  /** `retryAt` is on the monotonic clock. */
  failure?: { message: string; backoffFactor: number; retryAt: number } | undefined;
}

/** Has each new checkpoint cosigned, and renews the cosignatures hourly. Publishing never waits for it. */
export function startCosignatureCollector(
  dependencies: CosignatureCollectorDependencies,
  { addresses, threshold }: WitnessConfig,
): BackgroundTask {
  const { config, store, httpClient, publisher, logger, shutdownSignal, now } = dependencies;
  const { retryDelayMs, maxSleepMs } = config.timings;
  const policy = { witnesses: addresses.map(({ key }) => key), threshold };
  const witnesses = addresses.map(
    (address): WitnessState => ({
      url: address.url,
      client: createWitnessClient({ db: store.db, httpClient }, address),
    }),
  );

  async function updateCosignature(witness: WitnessState, log: LogHead): Promise<void> {
    const { url, client, latest, failure } = witness;
    const isCurrent =
      latest?.checkpoint === log.checkpoint && Math.abs(now() - latest.receivedAt) < limits.signatureRenewalMs;
    if (isCurrent || (failure && performance.now() < failure.retryAt)) return;
    try {
      const cosignature = await client.requestCosignature(log, shutdownSignal);
      witness.latest = { checkpoint: log.checkpoint, cosignature, receivedAt: now() };
      witness.failure = undefined;
      if (failure) logger.info({ witness: url }, "witness cosigns again");
    } catch (error) {
      shutdownSignal.throwIfAborted();
      const message = getErrorMessage(error);
      const backoffFactor = failure ? Math.min(2 * failure.backoffFactor, MAX_BACKOFF_FACTOR) : 1;
      witness.failure = { message, backoffFactor, retryAt: performance.now() + backoffFactor * retryDelayMs };
      if (message !== failure?.message) logger.warn({ witness: url, problem: message }, "witness did not cosign");
    }
  }

  function saveCosignatures(requestedList: LoggedList): Promise<void> {
    const { checkpoint } = requestedList.log;
    const cosignatures = witnesses.flatMap(({ latest }) =>
      latest?.checkpoint === checkpoint ? latest.cosignature : [],
    );
    return withWriteLock(store, async (transaction) => {
      // The cosignatures also cover a later list that differs only in its check times.
      const { log, sha256 } = (await storedHead.read(transaction))?.list ?? {};
      const list = log?.checkpoint === checkpoint && sha256 ? { log, sha256 } : requestedList;
      const stored = await storedCosignedSnapshot.read(transaction);
      const merged = mergeCosignatures(stored, { list, cosignatures }, policy, now());
      if (!merged || JSON.stringify(merged) === JSON.stringify(stored)) return;
      await storedCosignedSnapshot.write(transaction, merged);
    });
  }

  const task = startScheduledTask(dependencies, "cosigning", async () => {
    const { log, file } = publisher.getSnapshot().list ?? {};
    if (!log || !file) return maxSleepMs;
    const list = { log, sha256: file.sha256 };
    // Each cosignature is saved as it arrives, so a witness that hangs does not delay a threshold that others meet.
    await Promise.all(witnesses.map((witness) => updateCosignature(witness, log).then(() => saveCosignatures(list))));
    return witnesses.some(({ failure }) => failure) ? retryDelayMs : maxSleepMs;
  });
  publisher.onPublished(() => task.runWithin(0));
  return task;
}
