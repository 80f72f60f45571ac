import { setTimeout } from "node:timers/promises";
import pLimit from "p-limit";
import { coalesce } from "../../../util/coalesce.ts";
import type { RegistryServerConfig } from "../../config.ts";
import type { HostRepository } from "../../db/host-repository.ts";
import { commitSnapshot, loadSnapshotFile, storedHead } from "../../db/snapshot-repository.ts";
import type { Store } from "../../db/types.ts";
import { getNextPublishTime, type PublishState, type SnapshotHead } from "../../domain/snapshot-head.ts";
import type { BackgroundTask, RegistryMode, Snapshot, SnapshotPublisher } from "../interfaces.ts";
import { createLogAppender } from "../log/log-appender.ts";
import { type ScheduledTaskDependencies, startScheduledTask } from "../scheduled-task.ts";
import { buildSnapshot } from "./build-snapshot.ts";
import { createFileSerializer } from "./file-serializer.ts";
import { loadSigningKey } from "./keys.ts";
import { loadSnapshotFiles, parseSnapshot } from "./load-snapshot.ts";

/** Background publishing uses at most 1 / THROTTLE_FACTOR of the elapsed time. */
const THROTTLE_FACTOR = 9;

export interface SnapshotPublisherDependencies extends ScheduledTaskDependencies {
  config: Pick<RegistryServerConfig, "timings">;
  store: Store;
  hosts: HostRepository;
  mode: Omit<RegistryMode, "applyCheckResult">;
  now(): number;
}

type PublishCondition = "always" | "ifDue" | "ifDueAndNotThrottled";

/** Publishes the first snapshot before it resolves. `start()` begins publishing changes in the background. */
export async function createSnapshotPublisher(
  dependencies: SnapshotPublisherDependencies,
): Promise<SnapshotPublisher & { start(): BackgroundTask }> {
  const { config, store, hosts, mode, logger, now } = dependencies;
  const { db } = store;
  const { timings } = config;
  const builders = {
    logAppender: createLogAppender(db),
    serializeList: createFileSerializer("entries"),
    serializeReport: createFileSerializer("hosts"),
  };
  const runSerially = pLimit(1);
  const listeners: ((snapshot: Snapshot) => void)[] = [];
  let currentSnapshot: Snapshot | undefined;
  let notReadyReason: string | undefined;
  let throttledUntil = 0;

  function getSnapshot(): Snapshot {
    const snapshot = currentSnapshot as Snapshot;
    if (snapshot.list) return snapshot;
    return { ...snapshot, notReadyReason: notReadyReason ?? "The first list is being published." };
  }

  function serveSnapshot(snapshot: Snapshot): void {
    currentSnapshot = snapshot;
    for (const listener of listeners) listener(getSnapshot());
  }

  /** Serves the stored snapshot of another instance or an earlier run. Resolves to false if it is corrupt. */
  async function serveStoredSnapshot(head: SnapshotHead | undefined): Promise<boolean> {
    if (!head || head.sequence === currentSnapshot?.sequence) return true;
    const files = await loadSnapshotFiles({ db, logger }, head, currentSnapshot);
    if (files) serveSnapshot(parseSnapshot(head, files, currentSnapshot));
    return files !== undefined;
  }

  /** Resolves to the delay before the next snapshot is due. */
  async function publishSnapshot(condition: PublishCondition): Promise<number> {
    const head = await storedHead.read(db);
    // A snapshot that is about to be replaced is verified but not parsed.
    const isIntact =
      condition === "always" && head && head.sequence !== currentSnapshot?.sequence
        ? await loadSnapshotFiles({ db, logger }, head, currentSnapshot)
        : await serveStoredSnapshot(head);
    await Promise.all([hosts.loadChanges(), mode.loadChanges()]);
    notReadyReason = head?.list ? undefined : await mode.getNotReadyReason();
    const sources = JSON.stringify(mode.getReportSources());
    const state = { revisions: hosts.getRevisions(), sources, isListReady: notReadyReason === undefined };

    if (head && isIntact && condition !== "always") {
      // A mirror's first list is never throttled.
      const isThrottled = condition === "ifDueAndNotThrottled" && Boolean(head.list ?? notReadyReason);
      const throttleMs = isThrottled ? throttledUntil - performance.now() : 0;
      const delayMs = Math.max(getNextPublishTime(head, state, now()) - now(), throttleMs);
      if (delayMs > 0) return delayMs;
    }
    if (!(await buildAndCommit(head, state))) return publishSnapshot(condition);
    return timings.publishDelayMs;
  }

  /** Resolves to false if another instance published first. */
  async function buildAndCommit(previousHead: SnapshotHead | undefined, state: PublishState): Promise<boolean> {
    const startedAt = performance.now();
    // The records are read before the first await, so that they match state.revisions.
    const input = { previousHead, state, records: hosts.list(), attribution: mode.getAttribution() };
    const signingKey = await loadSigningKey(db, "snapshots");
    const { head, snapshot, logAppend } = await buildSnapshot({ ...input, ...builders, signingKey, now: now() });
    const { list, reportFile, entries } = snapshot;
    const files = list ? [list.file, reportFile] : [reportFile];
    const commit = { previousSequence: previousHead?.sequence, head, files, logAppend, now: now() };
    if (!(await commitSnapshot(store, commit))) return false;

    serveSnapshot(snapshot);
    if (list && !previousHead?.list) logger.info({ entries: entries.length }, "the first list is published");
    throttledUntil = startedAt + THROTTLE_FACTOR * (performance.now() - startedAt);
    return true;
  }

  function start(): BackgroundTask {
    const task = startScheduledTask(dependencies, "publishing", async () => {
      const delayMs = await runSerially(publishSnapshot, "ifDueAndNotThrottled");
      // No event reports another instance's write, or a timeout of the first sweep.
      return store.isShared || notReadyReason ? Math.min(delayMs, timings.pollIntervalMs) : delayMs;
    });
    const schedulePublish = (): void => task.runWithin(timings.publishDelayMs);
    hosts.onChange(schedulePublish);
    mode.onChange(schedulePublish);
    return task;
  }

  const createPublishFunction = (condition: PublishCondition) =>
    coalesce(async () => void (await runSerially(publishSnapshot, condition)));
  const publishNow = createPublishFunction("always");
  const serveLatestStoredSnapshot = coalesce(async () => {
    if ((await storedHead.read(db))?.sequence === currentSnapshot?.sequence) return;
    await runSerially(async () => serveStoredSnapshot(await storedHead.read(db)));
  });

  await publishNow().catch(async (error) => {
    // On a full disk the stored snapshot can still be served.
    await serveLatestStoredSnapshot();
    if (!currentSnapshot) throw error;
    logger.error({ err: error }, "publishing failed");
  });
  return {
    start,
    getSnapshot,
    loadFile: (sha256) => loadSnapshotFile(db, sha256),
    loadLatestSnapshot: () =>
      Promise.race([
        serveLatestStoredSnapshot().catch(() => {}),
        setTimeout(timings.snapshotLoadTimeoutMs, undefined, { ref: false }),
      ]),
    publishNow,
    publishChanges: createPublishFunction("ifDue"),
    onPublished(listener) {
      listeners.push(listener);
      listener(getSnapshot());
    },
  };
}
