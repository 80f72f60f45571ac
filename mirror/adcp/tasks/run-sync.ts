import { randomUUID } from "node:crypto";
import {
  getDestinationTarget,
  getSubscriberTarget,
  pruneDeliveryHealth,
} from "../../db/adcp/delivery-health-repository.ts";
import { scheduleDeliveryJobs } from "../../db/adcp/delivery-job-repository.ts";
import { findReply } from "../../db/adcp/idempotency-repository.ts";
import { markEntriesDue } from "../../db/adcp/outbox-repository.ts";
import { findPrincipal, saveConfiguration } from "../../db/adcp/principal-repository.ts";
import type { GroupCommit } from "../../db/group-commit.ts";
import type { LeaseManager } from "../../db/lease-manager.ts";
import type { Db, Store } from "../../db/types.ts";
import type { Principal } from "../../domain/adcp/caller.ts";
import { EVENT_TYPES, getOutboxId } from "../../domain/adcp/outbox-entry.ts";
import type { PrincipalRecord, Subscriber } from "../../domain/adcp/principal-record.ts";
import { getReplay } from "../rules/idempotency.ts";
import { type ConfigurationChange, planSync, type SyncPlan } from "../rules/plan-sync.ts";
import { needsChallenge } from "../rules/subscribers.ts";
import type { DestinationOffering } from "../rules/supported-features.ts";
import { AdcpTaskError } from "../rules/task-error.ts";
import type { WebhookClient } from "../webhooks/webhook-client.ts";
import { consumeChallengeQuota, requireReplyCapacity, saveAndCountReply } from "./rate-limits.ts";

// The same message for every failure, so that it reveals nothing about the registry's network.
const ENDPOINT_ERROR = "The endpoint must have a public address, and echo the challenge in a 2xx response.";

export interface SyncDependencies {
  store: Store;
  commitInGroup: GroupCommit;
  leases: LeaseManager;
  webhookClient: Pick<WebhookClient, "isUrlAllowed" | "sendChallenge">;
  offerings: DestinationOffering[];
  now(): number;
  /** Called after a commit that may have made a webhook or a delivery job due. */
  notifyWorkers(): void;
}

interface SyncRequest extends ConfigurationChange {
  idempotencyKey: string;
  fingerprint: string;
  isDryRun: boolean;
  /** `record` is undefined in a dry run. */
  buildReply(plan: SyncPlan, record?: Pick<PrincipalRecord, "id" | "feed">): object;
}

/** Runs a validated request in the order that AdCP specifies. A concurrent duplicate waits and gets the replay. */
export async function runSync(
  { store, commitInGroup, leases, webhookClient, offerings, now, notifyWorkers }: SyncDependencies,
  { subject, kind }: Principal,
  request: SyncRequest,
): Promise<object> {
  const { idempotencyKey, fingerprint, sections, subscribersField } = request;

  const findReplay = async (db: Db) => getReplay(await findReply(db, subject, idempotencyKey), fingerprint, now());

  async function loadPlan(db: Db) {
    const current = (await findPrincipal(db, subject))?.configuration;
    return { current, ...planSync(request, { kind, current, offerings, now: now(), generateId: randomUUID }) };
  }

  /** Runs every check that sends no request. Inactive subscribers and dry runs skip only the challenge. */
  async function validateRequest() {
    const plan = await loadPlan(store.db);
    // An error's field has the index in the request, whereas an unchanged section keeps its stored order.
    const submitted = (sections.notification_configs ?? []).flatMap(({ subscriber_id }) =>
      plan.configuration.subscribers.filter((subscriber) => subscriber.subscriber_id === subscriber_id),
    );
    await requireEveryEndpoint(submitted, subscribersField, ({ url }) => webhookClient.isUrlAllowed(url));
    return { ...plan, submitted };
  }

  /** atomic_sections: each new or changed active subscriber must prove control of its endpoint. */
  async function challengeSubscribers(submitted: Subscriber[], previous: Subscriber[]): Promise<Subscriber[]> {
    const challengedSubscribers = submitted.filter((subscriber) => needsChallenge(subscriber, previous));
    if (challengedSubscribers.length > 0) await consumeChallengeQuota(store.db, subject, now());
    await requireEveryEndpoint(
      submitted,
      subscribersField,
      async (subscriber) => !challengedSubscribers.includes(subscriber) || webhookClient.sendChallenge(subscriber),
    );
    return challengedSubscribers;
  }

  /** Saves the change with its reply. It plans again, because other syncs may have run during the challenges. */
  async function saveChange(transaction: Db, challengedSubscribers: Subscriber[]): Promise<object> {
    const plan = await loadPlan(transaction);
    await requireReplyCapacity(transaction, subject, now());
    const { subscribers, destinations } = plan.configuration;
    const record = await saveConfiguration(transaction, subject, plan.configuration);
    if (sections.reporting_destinations) await scheduleDeliveryJobs(transaction, subject, destinations, now());
    const outboxIds = challengedSubscribers.flatMap(({ subscriber_id }) =>
      EVENT_TYPES.map((eventType) => getOutboxId(subject, subscriber_id, eventType)),
    );
    await markEntriesDue(transaction, outboxIds, now());
    if (sections.notification_configs || sections.reporting_destinations) {
      await pruneDeliveryHealth(transaction, subject, [
        ...subscribers.map(({ subscriber_id }) => getSubscriberTarget(subscriber_id)),
        ...destinations.map(({ ref }) => getDestinationTarget(ref)),
      ]);
    }
    const reply = request.buildReply(plan, record);
    const idempotencyRecord = { fingerprint, reply: JSON.stringify(reply), createdAt: now() };
    await saveAndCountReply(transaction, subject, idempotencyKey, idempotencyRecord);
    return reply;
  }

  async function commitChange(challengedSubscribers: Subscriber[]): Promise<object> {
    const reply = await commitInGroup(
      async (transaction) => (await findReplay(transaction)) ?? saveChange(transaction, challengedSubscribers),
    );
    if (challengedSubscribers.length > 0 || sections.reporting_destinations) notifyWorkers();
    return reply;
  }

  async function verifyEndpointsAndCommit(): Promise<object> {
    const { current, submitted } = await validateRequest();
    // The commit repeats this check. Here it avoids the challenges.
    await requireReplyCapacity(store.db, subject, now());
    return commitChange(await challengeSubscribers(submitted, current?.subscribers ?? []));
  }

  // With no endpoint to verify, the commit runs every check.
  if (!request.isDryRun && !sections.notification_configs?.length) return commitChange([]);
  // Also checked before the lease, which an instance that crashed after its commit holds until it expires.
  const replay = await findReplay(store.db);
  if (replay) return replay;
  if (request.isDryRun) return request.buildReply(await validateRequest());
  return leases.run(
    `sync ${idempotencyKey} ${subject}`,
    async () => (await findReplay(store.db)) ?? verifyEndpointsAndCommit(),
  );
}

async function requireEveryEndpoint(
  subscribers: Subscriber[],
  field: string,
  isValid: (subscriber: Subscriber) => Promise<boolean>,
): Promise<void> {
  const index = (await Promise.all(subscribers.map(isValid))).indexOf(false);
  if (index >= 0) throw new AdcpTaskError("VALIDATION_ERROR", ENDPOINT_ERROR, { field: `${field}[${index}].url` });
}
