import { randomUUID } from "node:crypto";
import { enqueueEvents } from "../../db/adcp/outbox-repository.ts";
import type { Db } from "../../db/types.ts";
import type { PrincipalRecord } from "../../domain/adcp/principal-record.ts";
import { isSubscribed } from "../rules/subscribers.ts";

type ChangeEvent =
  | {
      notification_type: "capabilities.changed";
      reason: "other" | "configuration_changed";
      capabilities_version: string;
      changed_paths?: string[];
    }
  | {
      notification_type: "principal.changed";
      reason: "destination_state_changed" | "proof_invalidated" | "declarations_intersection_changed";
      destination_id?: string;
    };

/** Call in the transaction that makes the change, so that the webhook is neither lost nor sent before the commit. */
export function enqueueEvent(
  { agentUrl, now }: { agentUrl: string; now(): number },
  transaction: Db,
  principals: PrincipalRecord[],
  event: ChangeEvent,
): Promise<void> {
  const time = new Date(now()).toISOString();
  const fields = { ...event, notification_id: randomUUID(), agent_url: agentUrl, changed_at: time, fired_at: time };
  const events = principals.flatMap(({ subject, configuration }) =>
    (configuration?.subscribers ?? [])
      .filter((subscriber) => isSubscribed(subscriber, event.notification_type))
      .map(({ subscriber_id }) => ({ subject, payload: { ...fields, subscriber_id, idempotency_key: randomUUID() } })),
  );
  return enqueueEvents(transaction, events, now());
}
