import { NetworkError } from "../../../net/http/network-error.ts";
import { getErrorMessage } from "../../../schemas/rules/errors.ts";
import { limits, SECOND } from "../../../schemas/rules/limits.ts";
import { isCallerRevoked } from "../../db/adcp/caller-repository.ts";
import {
  type DeliveryResult,
  getSubscriberTarget,
  saveDeliveryResults,
} from "../../db/adcp/delivery-health-repository.ts";
import { claimDueEntries, getNextOutboxDueTime, releaseClaims, saveAttempts } from "../../db/adcp/outbox-repository.ts";
import { findPrincipal } from "../../db/adcp/principal-repository.ts";
import type { Store } from "../../db/types.ts";
import { withWriteLock } from "../../db/write-lock.ts";
import type { OutboxEntry, WebhookPayload } from "../../domain/adcp/outbox-entry.ts";
import {
  type ScheduledTask,
  type ScheduledTaskDependencies,
  startScheduledTask,
} from "../../services/scheduled-task.ts";
import { isSubscribed } from "../rules/subscribers.ts";
import type { PrivateKey } from "../signatures/sign.ts";
import type { WebhookClient } from "./webhook-client.ts";

// After this time another instance may send the entry again.
const CLAIM_DURATION_MS = limits.requestTimeoutMs + 5 * SECOND;
// Connections are opened in batches, so that their TLS handshakes do not delay incoming requests.
const BATCH_SIZE = 64;

export interface WebhookSenderDependencies extends ScheduledTaskDependencies {
  store: Store;
  webhookClient: Pick<WebhookClient, "sendWebhook">;
  /** How often to look for other instances' writes; Infinity if the store is not shared. */
  pollIntervalMs: number;
  loadKey(): Promise<PrivateKey>;
  now(): number;
}

interface Attempt {
  entry: OutboxEntry;
  shouldRetry: boolean;
  /** Undefined if nothing was sent. */
  result?: DeliveryResult;
}

/** Drains the outbox. A batch does not wait for responses, so a subscriber that hangs delays no other. */
export function startWebhookSender(dependencies: WebhookSenderDependencies): ScheduledTask {
  const { store, pollIntervalMs, loadKey, now } = dependencies;
  const inFlightRequests = new Set<Promise<void>>();
  const unsavedAttempts: Attempt[] = [];
  let mustReleaseClaims = !store.isShared;

  /** Saves the finished attempts and claims up to `maxCount` entries, in one commit. */
  async function saveAndClaim(maxCount: number): Promise<OutboxEntry[]> {
    const attempts = [...unsavedAttempts];
    const entries = await withWriteLock(store, async (transaction) => {
      const results = (await saveAttempts(transaction, attempts, now())).flatMap(({ result }) => result ?? []);
      await saveDeliveryResults(transaction, results);
      return claimDueEntries(transaction, { maxCount, now: now(), expiresAt: now() + CLAIM_DURATION_MS });
    });
    unsavedAttempts.splice(0, attempts.length);
    return entries;
  }

  /** Resolves to the delay before the next batch. */
  async function sendBatch(): Promise<number> {
    if (mustReleaseClaims) await releaseClaims(store.db, now());
    mustReleaseClaims = false;
    const capacity = Math.min(BATCH_SIZE, limits.concurrentWebhooks - inFlightRequests.size);
    // Without capacity, the next finished request schedules the next run.
    const dueAt = capacity > 0 ? await getNextOutboxDueTime(store.db) : undefined;
    const delayMs = (dueAt ?? Infinity) - now();
    if (unsavedAttempts.length === 0 && delayMs > 0) return Math.min(delayMs, pollIntervalMs);
    const key = await loadKey();
    for (const entry of await saveAndClaim(capacity)) {
      const request = sendEntry(dependencies, key, entry).then((attempt) => {
        unsavedAttempts.push(attempt);
        inFlightRequests.delete(request);
        task.runWithin(0);
      });
      inFlightRequests.add(request);
    }
    return 0;
  }

  async function drainRequests(): Promise<void> {
    await Promise.all(inFlightRequests);
    // If this fails, the claims expire and the webhooks are sent again.
    if (unsavedAttempts.length > 0) await saveAndClaim(0).catch(() => {});
  }

  const task = startScheduledTask(dependencies, "webhook delivery", sendBatch);
  return { runWithin: task.runWithin, completion: task.completion.then(drainRequests) };
}

async function sendEntry(
  { store: { db }, webhookClient, logger, now, shutdownSignal }: WebhookSenderDependencies,
  key: PrivateKey,
  entry: OutboxEntry,
): Promise<Attempt> {
  const { subject, body, failureCount } = entry;
  const { subscriber_id, notification_type }: WebhookPayload = JSON.parse(body);

  function createAttempt(shouldRetry: boolean, failure?: string, reason = failure): Attempt {
    if (failure && (failureCount === 0 || !shouldRetry)) {
      logger.warn({ caller: subject, subscriber_id, reason, willRetry: shouldRetry }, "webhook failed");
    }
    return {
      entry,
      shouldRetry,
      result: { subject, target: getSubscriberTarget(subscriber_id), attemptedAt: now(), failure },
    };
  }

  try {
    // Read at each attempt, so that deactivating, removing or revoking also stops the retries.
    const subscribers = (await findPrincipal(db, subject))?.configuration?.subscribers;
    const subscriber = subscribers?.find((candidate) => candidate.subscriber_id === subscriber_id);
    if (!subscriber || !isSubscribed(subscriber, notification_type) || (await isCallerRevoked(db, subject))) {
      return { entry, shouldRetry: false };
    }
    const { isRetryable, failure } = await webhookClient.sendWebhook(subscriber.url, body, key);
    return createAttempt(isRetryable, failure);
  } catch (error) {
    if (shutdownSignal.aborted) return { entry, shouldRetry: true };
    // A NetworkError's message may contain the URL, whose path or query may be a secret.
    const reason = error instanceof NetworkError ? error.problem.code : getErrorMessage(error);
    return createAttempt(true, "no response", reason);
  }
}
