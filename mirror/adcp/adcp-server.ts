import type { FastifyPluginAsync } from "fastify";
import type { Logger } from "pino";
import type { HttpClient } from "../../net/http/http-client.ts";
import { HOUR } from "../../schemas/rules/limits.ts";
import { startPeriodicTask } from "../../util/periodic-task.ts";
import type { RegistryServerConfig } from "../config.ts";
import { deleteEmptySuspension } from "../db/adcp/caller-suspension.ts";
import { pruneReplies } from "../db/adcp/idempotency-repository.ts";
import { pruneNonces } from "../db/adcp/nonce-repository.ts";
import { countQueuedWebhooks } from "../db/adcp/outbox-repository.ts";
import { createGroupCommit } from "../db/group-commit.ts";
import type { LeaseManager } from "../db/lease-manager.ts";
import type { Store } from "../db/types.ts";
import type { AdminCommand, GaugeDefinition } from "../http/admin/admin-command.ts";
import type { BackgroundTask, SnapshotPublisher, UpstreamSync } from "../services/interfaces.ts";
import { loadSigningKey } from "../services/publishing/keys.ts";
import type { ScheduledTask } from "../services/scheduled-task.ts";
import { createAdcpPlugin } from "./adcp-plugin.ts";
import { createCallerCommands } from "./admin/caller-commands.ts";
import { createPrincipalCommands } from "./admin/principal-commands.ts";
import { createSigningKeyCommands } from "./admin/signing-key-commands.ts";
import { createCapabilities } from "./capabilities.ts";
import { createAuthenticator } from "./identity/authenticator.ts";
import { getAgentUrl } from "./protocol.ts";
import { parseReportConfig } from "./reports/report-config.ts";
import { startReportWorker } from "./reports/report-worker.ts";
import { parseSubscriptionConfig } from "./subscription/subscription-config.ts";
import { createUpstreamSubscription } from "./subscription/upstream-subscription.ts";
import { startChangeNotifier } from "./webhooks/change-notifier.ts";
import { createWebhookClient } from "./webhooks/webhook-client.ts";
import { startWebhookSender } from "./webhooks/webhook-sender.ts";

export interface AdcpServerDependencies {
  config: RegistryServerConfig;
  store: Store;
  leases: LeaseManager;
  httpClient: HttpClient;
  logger: Logger;
  now(): number;
  shutdownSignal: AbortSignal;
  publisher: Pick<SnapshotPublisher, "getSnapshot" | "onPublished">;
  upstream?: Pick<UpstreamSync, "requestSync">;
}

export interface AdcpServer {
  plugin: FastifyPluginAsync;
  adminCommands: AdminCommand[];
  gauges: GaugeDefinition[];
  start(): BackgroundTask;
}

/** The composition root of the AdCP agent. Throws if the AdCP options are invalid. */
export function createAdcpServer(serverDependencies: AdcpServerDependencies): AdcpServer {
  const { config, store, publisher, upstream, now } = serverDependencies;
  const reportConfig = parseReportConfig(config.adcp);
  const subscriptionConfig = parseSubscriptionConfig(config);
  const workers: ScheduledTask[] = [];
  const baseDependencies = {
    ...serverDependencies,
    agentUrl: getAgentUrl(config.publicUrl),
    options: config.adcp,
    commitInGroup: createGroupCommit(store),
    pollIntervalMs: store.isShared ? config.timings.pollIntervalMs : Infinity,
    reportConfig,
    offerings: reportConfig.offerings,
    capabilities: createCapabilities(config.publicUrl, reportConfig.offerings),
    loadKey: () => loadSigningKey(store.db, "adcp"),
    getChangeSequence: () => publisher.getSnapshot().changeSequence,
    requestSync: () => upstream?.requestSync(),
    notifyWorkers() {
      for (const worker of workers) worker.runWithin(0);
    },
  };
  const dependencies = { ...baseDependencies, webhookClient: createWebhookClient(baseDependencies) };
  const { authenticate, refreshKeys } = createAuthenticator(dependencies);
  const subscription = subscriptionConfig && createUpstreamSubscription(dependencies, subscriptionConfig);

  async function maintainCredentials(): Promise<void> {
    await pruneNonces(store.db, now());
    if (!config.adcp.oauthIssuer) await deleteEmptySuspension(store);
    await Promise.all([refreshKeys(), subscription?.refreshKeys()]);
  }

  function start(): BackgroundTask {
    workers.push(startWebhookSender(dependencies), startChangeNotifier(dependencies));
    if (reportConfig.offerings.length > 0) workers.push(startReportWorker(dependencies));
    publisher.onPublished(dependencies.notifyWorkers);
    const tasks = [
      ...workers,
      subscription?.start(),
      startPeriodicTask(dependencies, "AdCP key maintenance", config.timings.maxSleepMs, maintainCredentials),
      startPeriodicTask(dependencies, "AdCP reply pruning", HOUR, () => pruneReplies(store.db, now())),
    ];
    return { completion: Promise.all(tasks.map((task) => task?.completion)) };
  }

  return {
    plugin: createAdcpPlugin({ ...dependencies, authenticate, handleWebhook: subscription?.handleWebhook }),
    adminCommands: [createCallerCommands, createPrincipalCommands, createSigningKeyCommands].flatMap((createCommands) =>
      createCommands(dependencies),
    ),
    gauges: [
      {
        name: "isto_outbox_depth",
        help: "Webhooks that await delivery",
        getValue: () => countQueuedWebhooks(store.db).catch(() => Number.NaN),
      },
    ],
    start,
  };
}
