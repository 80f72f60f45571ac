import { randomUUID } from "node:crypto";
import type { HttpClient } from "../../../net/http/http-client.ts";
import { filterObjects } from "../../../net/oauth/key-documents.ts";
import { getErrorMessage, IstoError } from "../../../schemas/rules/errors.ts";
import { limits, SECOND } from "../../../schemas/rules/limits.ts";
import { isObject } from "../../../schemas/rules/shape.ts";
import { saveKeyFetch } from "../../db/adcp/key-set-repository.ts";
import { type ScheduledTaskDependencies, startScheduledTask } from "../../services/scheduled-task.ts";
import { type RunTask, withAgentClient } from "../client/agent-client.ts";
import { fetchAgentKeys } from "../identity/fetch-agent-keys.ts";
import { createKeyring, type KeyringDependencies } from "../identity/keyring.ts";
import { toCanonicalUrl } from "../signatures/canonical-url.ts";
import { WEBHOOK_PROFILE } from "../signatures/profiles.ts";
import type { PrivateKey } from "../signatures/sign.ts";
import { SUBSCRIBED_EVENT_TYPE, type SubscriptionConfig } from "./subscription-config.ts";
import { createWebhookReceiver, expectedChallenge } from "./webhook-receiver.ts";

export interface SubscriptionDependencies extends KeyringDependencies, ScheduledTaskDependencies {
  httpClient: HttpClient;
  loadKey(): Promise<PrivateKey>;
  requestSync(): void;
}

/** Keeps a mirror subscribed to its upstream. The mirror's polling is independent of this. */
export function createUpstreamSubscription(dependencies: SubscriptionDependencies, subscription: SubscriptionConfig) {
  const { store, httpClient, leases, logger, config, now, loadKey, requestSync, shutdownSignal } = dependencies;
  const { upstreamAgentUrl, webhookUrl, token, syncIntervalMs } = subscription;
  const { db } = store;
  const fetchKeys = (agent: string, signal: AbortSignal) =>
    fetchAgentKeys({ httpClient, urlPolicy: "trusted", signal, logger, now }, agent, WEBHOOK_PROFILE);
  const keyring = createKeyring(dependencies, {
    purpose: "webhook",
    listOwners: async () => [upstreamAgentUrl],
    fetchKeys,
  });
  let dueAt = 0;
  let failureCount = 0;

  /** Adds this mirror's subscriber if it is missing, and preserves the principal's other subscribers. */
  async function ensureSubscriber(runTask: RunTask, signal: AbortSignal): Promise<void> {
    const { result } = await runTask("get_principal", {});
    const { configuration, configuration_version } = isObject(result) ? result : {};
    const subscribers = filterObjects(isObject(configuration) && configuration.notification_configs);
    const hasWebhookUrl = ({ url }: Record<string, unknown>): boolean => toCanonicalUrl(String(url)) === webhookUrl;
    const isSubscribed = ({ active, event_types }: Record<string, unknown>): boolean =>
      active !== false && [event_types].flat().includes(SUBSCRIBED_EVENT_TYPE);
    if (subscribers.filter(hasWebhookUrl).some(isSubscribed)) return;

    // Fetched first, so that the challenge does not wait for the keys and a discovery error is reported directly.
    await saveKeyFetch(db, "webhook", upstreamAgentUrl, await fetchKeys(upstreamAgentUrl, signal), now());
    const subscriberId = `isto-mirror-${randomUUID()}`;
    const subscriber = {
      subscriber_id: subscriberId,
      url: webhookUrl,
      event_types: [SUBSCRIBED_EVENT_TYPE],
      active: true,
    };
    await expectedChallenge.write(db, { subscriberId, until: now() + limits.toolCallTimeoutMs });
    const reply = await runTask("sync_principal", {
      idempotency_key: randomUUID(),
      expected_configuration_version: configuration_version,
      configuration: { notification_configs: [...subscribers.filter((other) => !hasWebhookUrl(other)), subscriber] },
    }).finally(() => expectedChallenge.write(db, { subscriberId, until: 0 }));
    if (!isObject(reply.result) || reply.result.kind !== "applied") {
      throw new IstoError("unavailable", 'Upstream\'s sync_principal reply does not have result.kind "applied".');
    }
    // No webhook covers the changes between the last sync and the subscription.
    requestSync();
  }

  async function connectAndSubscribe(signal: AbortSignal): Promise<void> {
    const credential = token ? { token } : { key: await loadKey(), now };
    await withAgentClient(httpClient, upstreamAgentUrl, { urlPolicy: "trusted", credential, signal }, (runTask) =>
      ensureSubscriber(runTask, signal),
    );
  }

  /** Runs every sync interval, because upstream may lose the subscription, and with exponential backoff on failure. */
  async function renewSubscription(): Promise<number> {
    if (now() < dueAt) return dueAt - now();
    try {
      if (!(await leases.tryRun("subscription", connectAndSubscribe))) return config.timings.retryDelayMs;
      if (failureCount > 0 || dueAt === 0) logger.info({ agent: upstreamAgentUrl }, "subscribed to upstream");
      failureCount = 0;
      dueAt = now() + syncIntervalMs;
    } catch (error) {
      shutdownSignal.throwIfAborted();
      logger.warn({ reason: getErrorMessage(error) }, "subscribing to upstream failed; polling continues");
      dueAt = now() + Math.min(SECOND * 2 ** failureCount++, syncIntervalMs);
    }
    return dueAt - now();
  }

  return {
    handleWebhook: createWebhookReceiver({ subscription, db, keyring, logger, now, requestSync }),
    refreshKeys: keyring.refreshKeySets,
    start: () => startScheduledTask(dependencies, "upstream subscription", renewSubscription),
  };
}
