import { listPrincipals, saveConfiguration } from "../../db/adcp/principal-repository.ts";
import { defineStoredDocument } from "../../db/documents.ts";
import { storedHead } from "../../db/snapshot-repository.ts";
import type { Db, Store } from "../../db/types.ts";
import { withWriteLock } from "../../db/write-lock.ts";
import {
  type ScheduledTask,
  type ScheduledTaskDependencies,
  startScheduledTask,
} from "../../services/scheduled-task.ts";
import { type Capabilities, COALESCENCE_WINDOW_MS } from "../capabilities.ts";
import { negotiateDeclarations } from "../rules/declarations.ts";
import { isEquivalentConfig } from "../rules/is-equivalent-config.ts";
import { enqueueEvent } from "./enqueue-event.ts";

/** The state of the last capabilities.changed event. A difference after a crash means that an event must still be enqueued. */
const lastNotification = defineStoredDocument<{ offerDigest: string; change: number }>("adcp-announced");

export interface ChangeNotifierDependencies extends ScheduledTaskDependencies {
  store: Store;
  agentUrl: string;
  capabilities: Capabilities;
  getChangeSequence(): number;
  notifyWorkers(): void;
  now(): number;
}

/** Enqueues capabilities.changed once per burst of changes, on the first instance to see it. */
export function startChangeNotifier(dependencies: ChangeNotifierDependencies): ScheduledTask {
  const { store, capabilities, getChangeSequence, notifyWorkers, now } = dependencies;
  let handledSequence: number | undefined;
  let handledAt = Number.NEGATIVE_INFINITY;

  async function enqueueChange(transaction: Db): Promise<void> {
    const changeSequence = (await storedHead.read(transaction))?.changeSequence ?? 0;
    const previous = await lastNotification.read(transaction);
    const hasSameFeatures = previous?.offerDigest === capabilities.featureDigest;
    if (hasSameFeatures && previous.change === changeSequence) return;
    if (!hasSameFeatures) await renegotiateDeclarations(transaction);
    await enqueueEvent(dependencies, transaction, await listPrincipals(transaction), {
      notification_type: "capabilities.changed",
      capabilities_version: capabilities.getVersion(changeSequence),
      ...(hasSameFeatures ? { reason: "other", changed_paths: ["/ext/isto"] } : { reason: "configuration_changed" }),
    });
    await lastNotification.write(transaction, { offerDigest: capabilities.featureDigest, change: changeSequence });
  }

  /** declarations_intersection: a changed intersection fires principal.changed and keeps the configuration version. */
  async function renegotiateDeclarations(transaction: Db): Promise<void> {
    for (const principal of await listPrincipals(transaction)) {
      const { subject, configuration } = principal;
      if (!configuration) continue;
      const declarations = negotiateDeclarations(configuration.declarations.declared);
      if (isEquivalentConfig(declarations.accepted, configuration.declarations.accepted)) continue;
      await saveConfiguration(transaction, subject, { ...configuration, declarations });
      await enqueueEvent(dependencies, transaction, [principal], {
        notification_type: "principal.changed",
        reason: "declarations_intersection_changed",
      });
    }
  }

  return startScheduledTask(dependencies, "change notification", async () => {
    const changeSequence = getChangeSequence();
    if (changeSequence === handledSequence) return Infinity;
    // The absolute value keeps a backward step of the clock from extending the window.
    if (Math.abs(now() - handledAt) < COALESCENCE_WINDOW_MS) return handledAt + COALESCENCE_WINDOW_MS - now();
    await withWriteLock(store, enqueueChange);
    handledSequence = changeSequence;
    handledAt = now();
    notifyWorkers();
    return Infinity;
  });
}
