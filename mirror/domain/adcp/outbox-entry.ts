import { HOUR, limits, SECOND } from "../../../schemas/rules/limits.ts";

export const EVENT_TYPES = ["capabilities.changed", "principal.changed"] as const;
export type EventType = (typeof EVENT_TYPES)[number];

/** The fields that every webhook body has. */
export interface WebhookPayload {
  idempotency_key: string;
  notification_id: string;
  notification_type: EventType;
  subscriber_id: string;
  agent_url: string;
  fired_at: string;
  changed_at: string;
}

export interface WebhookEvent {
  subject: string;
  payload: WebhookPayload;
}

/**
 * The queue for one subscriber and event type. A webhook only invalidates a cache, so the newest event replaces
 * older ones behind the one being retried. An unreachable subscriber therefore costs one row.
 */
export interface OutboxEntry {
  id: string;
  subject: string;
  body: string;
  nextBody: string | null;
  failureCount: number;
  dueAt: number;
  /** Set while an instance is sending `body`. `dueAt` is then the time at which the claim expires. */
  claim: string | null;
}

export function getOutboxId(subject: string, subscriberId: string, eventType: EventType): string {
  return `${eventType} ${subscriberId} ${subject}`;
}

export function getEventOutboxId({ subject, payload }: WebhookEvent): string {
  return getOutboxId(subject, payload.subscriber_id, payload.notification_type);
}

export function appendEvent(entry: OutboxEntry | undefined, event: WebhookEvent, now: number): OutboxEntry {
  const body = JSON.stringify(event.payload);
  if (entry?.claim) return { ...entry, nextBody: body };
  // A new event resets the backoff, so that a subscriber that has recovered receives it without delay.
  if (entry?.failureCount) return { ...entry, nextBody: body, dueAt: now };
  const { subject } = event;
  return { id: getEventOutboxId(event), subject, body, nextBody: null, failureCount: 0, dueAt: now, claim: null };
}

/**
 * The entry after an attempt, or undefined if it is empty. Delivery is at least once: a retry has the same body, with
 * exponential backoff, until limits.webhookRetryWindowMs has elapsed.
 */
export function applyAttempt(entry: OutboxEntry, shouldRetry: boolean, now: number): OutboxEntry | undefined {
  const { body, nextBody, failureCount } = entry;
  const { fired_at }: WebhookPayload = JSON.parse(body);
  if (shouldRetry && now - Date.parse(fired_at) < limits.webhookRetryWindowMs) {
    const backoffMs = Math.min(SECOND * 2 ** failureCount, HOUR);
    return { ...entry, failureCount: failureCount + 1, dueAt: now + backoffMs, claim: null };
  }
  if (nextBody === null) return undefined;
  return { ...entry, body: nextBody, nextBody: null, failureCount: 0, dueAt: now, claim: null };
}
