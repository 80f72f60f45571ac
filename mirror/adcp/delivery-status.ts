import {
  getDestinationTarget,
  getSubscriberTarget,
  loadDeliveryHealth,
} from "../db/adcp/delivery-health-repository.ts";
import { listDeliveryJobs } from "../db/adcp/delivery-job-repository.ts";
import { listOutboxEntries } from "../db/adcp/outbox-repository.ts";
import type { Db } from "../db/types.ts";
import { EVENT_TYPES, getOutboxId } from "../domain/adcp/outbox-entry.ts";
import type { PrincipalRecord } from "../domain/adcp/principal-record.ts";
import { formatTimestamp } from "../domain/format-timestamp.ts";

interface TargetStatus {
  last_success_at: string | null;
  last_failure_at: string | null;
  last_failure: string | null;
  /** The number of webhooks or revisions that await delivery. */
  queued: number;
  next_attempt_at: string | null;
}

/** The arrays are in the order of the principal's configuration. */
export interface DeliveryStatus {
  feed: PrincipalRecord["feed"];
  subscribers: ({ subscriber_id: string } & TargetStatus)[];
  destinations: ({ destination_id: string } & TargetStatus)[];
}

/** The delivery health that both the caller and the operator see. */
export async function loadDeliveryStatus(
  db: Db,
  { subject, feed, configuration }: PrincipalRecord,
  changeSequence: number,
): Promise<DeliveryStatus> {
  const { subscribers = [], destinations = [] } = configuration ?? {};
  if (subscribers.length + destinations.length === 0) return { feed, subscribers: [], destinations: [] };
  const health = await loadDeliveryHealth(db, subject);
  const entries = subscribers.length > 0 ? await listOutboxEntries(db, subject) : [];
  const jobs = destinations.length > 0 ? await listDeliveryJobs(db, subject) : [];

  function buildStatus(target: string, dueTimes: number[]): TargetStatus {
    const { succeededAt, failedAt, failure = null } = health.get(target) ?? {};
    return {
      last_success_at: formatTimestamp(succeededAt) ?? null,
      last_failure_at: formatTimestamp(failedAt) ?? null,
      last_failure: failure,
      queued: dueTimes.length,
      next_attempt_at: formatTimestamp(dueTimes.length > 0 ? Math.min(...dueTimes) : null) ?? null,
    };
  }

  return {
    feed,
    subscribers: subscribers.map(({ subscriber_id }) => {
      const ids = EVENT_TYPES.map((eventType) => getOutboxId(subject, subscriber_id, eventType));
      const dueTimes = entries
        .filter(({ id }) => ids.includes(id))
        .flatMap(({ dueAt, nextBody }) => (nextBody === null ? [dueAt] : [dueAt, dueAt]));
      return { subscriber_id, ...buildStatus(getSubscriberTarget(subscriber_id), dueTimes) };
    }),
    destinations: destinations.map(({ ref, setup, configuration: { destination_id, active } }) => {
      const isDeliverable = feed === "granted" && active && setup === "proven";
      const dueTimes = jobs
        .filter((job) => isDeliverable && job.ref === ref && job.deliveredSequence !== changeSequence)
        .map(({ dueAt }) => dueAt);
      return { destination_id, ...buildStatus(getDestinationTarget(ref), dueTimes) };
    }),
  };
}
