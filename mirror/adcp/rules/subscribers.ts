import { KB, limits } from "../../../schemas/rules/limits.ts";
import { EVENT_TYPES, type EventType } from "../../domain/adcp/outbox-entry.ts";
import type { Subscriber } from "../../domain/adcp/principal-record.ts";
import type { Subscriber as SubmittedSubscriber } from "../schemas/generated/sync-principal-request.ts";
import { isEquivalentConfig } from "./is-equivalent-config.ts";
import { requireUniqueIds } from "./parse-request.ts";
import { AdcpTaskError } from "./task-error.ts";

/** Validates the submitted subscribers and converts them to their stored form. `field` is their path in the request. */
export function parseSubscribers(submitted: SubmittedSubscriber[], field: string): Subscriber[] {
  requireUniqueIds(submitted, "subscriber_id", field);
  return submitted.map((subscriber, index) => parseSubscriber(subscriber, `${field}[${index}]`));
}

/** atomic_sections: a proof covers one ID, URL and set of event types, and ends when the subscriber is deactivated. */
export function needsChallenge(subscriber: Subscriber, previous: Subscriber[]): boolean {
  const getProvenFields = ({ subscriber_id, url, event_types, active }: Subscriber) => ({
    subscriber_id,
    url,
    event_types,
    active,
  });
  const isProven = previous.some((other) => isEquivalentConfig(getProvenFields(other), getProvenFields(subscriber)));
  return subscriber.active === true && !isProven;
}

export function isSubscribed({ active, event_types }: Subscriber, eventType: EventType): boolean {
  return active === true && event_types.includes(eventType);
}

function parseSubscriber(subscriber: SubmittedSubscriber, field: string): Subscriber {
  if (subscriber.authentication) {
    const message = "Bearer and HMAC-SHA256 are unsupported. Omit authentication, and verify the RFC 9421 signature.";
    throw new AdcpTaskError("UNSUPPORTED_FEATURE", message, { field: `${field}.authentication` });
  }
  // caller_level_account_events: a registry has no accounts, so no caller is authorized for account events.
  if (!subscriber.event_types.every((type) => EVENT_TYPES.some((supported) => supported === type))) {
    const message = `event_types may contain only ${EVENT_TYPES.join(" and ")}.`;
    throw new AdcpTaskError("UNSUPPORTED_FEATURE", message, { field: `${field}.event_types` });
  }
  if (Buffer.byteLength(JSON.stringify(subscriber.ext ?? {})) > limits.subscriberExtBytes) {
    const message = `A subscriber's ext exceeds the limit of ${limits.subscriberExtBytes / KB} KB.`;
    throw new AdcpTaskError("INVALID_REQUEST", message, { field: `${field}.ext` });
  }
  return { ...subscriber, url: parseWebhookUrl(subscriber.url, `${field}.url`), active: subscriber.active ?? true };
}

function parseWebhookUrl(text: string, field: string): string {
  const createError = (rule: string) => new AdcpTaskError("INVALID_REQUEST", `A webhook URL must ${rule}.`, { field });
  if (text.length > limits.urlLength) throw createError(`have at most ${limits.urlLength} characters`);
  const url = URL.parse(text);
  if (url?.protocol !== "https:") throw createError("use HTTPS");
  if (url.username || url.password) throw createError("not contain a user name or password");
  url.hash = "";
  return url.href;
}
