import { randomBytes } from "node:crypto";
import type { FastifyInstance } from "fastify";
import type { Logger } from "pino";
import type { RegistryServerConfig } from "./config.ts";
import type { HostRepository } from "./db/host-repository.ts";
import type { LeaseManager } from "./db/lease-manager.ts";
import type { Store } from "./db/types.ts";
import { deleteAdminAddress, writeAdminAddress } from "./http/admin/admin-address.ts";
import { createAdminApp } from "./http/admin/admin-app.ts";
import type { AdminCommand, GaugeDefinition } from "./http/admin/admin-command.ts";
import { createMetrics } from "./http/admin/metrics.ts";
import { createModerationCommands } from "./http/admin/moderation-commands.ts";
import { createRegistryCommands } from "./http/admin/registry-commands.ts";
import { createPublicApp } from "./http/public-app.ts";
import { closeServer, startListening } from "./listen.ts";
import type { HostChecker, SnapshotPublisher, UpstreamSync } from "./services/interfaces.ts";
import { createLogReader } from "./services/log/log-reader.ts";
import { recordServerStart } from "./services/moderation/audit-log.ts";
import { getAuditedSettings } from "./services/moderation/audited-settings.ts";
import { createCommandRunner } from "./services/moderation/command-runner.ts";
import { createExclusionService } from "./services/moderation/exclusion-service.ts";
import { createHostInspector } from "./services/moderation/host-inspector.ts";
import { createHostStatusService } from "./services/moderation/host-status-service.ts";
import { getJwks } from "./services/publishing/keys.ts";
import { createHostLister } from "./services/submissions/host-lister.ts";
import { createSubmissionLimiter } from "./services/submissions/submission-limiter.ts";
import { createSubmissionService } from "./services/submissions/submission-service.ts";
import { loadTimeline } from "./services/timeline/load-timeline.ts";

export interface HttpAppsDependencies {
  config: RegistryServerConfig;
  store: Store;
  hosts: HostRepository;
  leases: LeaseManager;
  checker: HostChecker;
  publisher: SnapshotPublisher;
  upstream?: UpstreamSync | undefined;
  logger: Logger;
  now(): number;
}

export interface AdminExtensions {
  extraCommands: AdminCommand[];
  extraGauges: GaugeDefinition[];
}

export interface AdminServer {
  url: string;
  close(): Promise<void>;
}

export interface HttpApps {
  publicApp: FastifyInstance;
  /** Audits the start, listens on loopback, and writes the URL and a new token to the data directory. */
  startAdminServer(extensions: AdminExtensions): Promise<AdminServer>;
}

/** Constructs the submission and moderation services, and the two Fastify apps that expose them. */
export function createHttpApps(dependencies: HttpAppsDependencies): HttpApps {
  const { config, store, hosts, leases, checker, publisher, upstream, logger, now } = dependencies;
  const { db } = store;
  const { termsUrl, checkIntervalMs, dataDirectory } = config;
  const upstreamUrl = config.mirror?.upstream.url;

  const lister = createHostLister({ db, hosts, leases, checker, termsUrl, logger, now });
  const limiter = createSubmissionLimiter({ db, lister, logger, now });
  const submissions = createSubmissionService({ db, hosts, checker, publisher, limiter, upstreamUrl, now });
  const exclusions = createExclusionService({ db, hosts, checker, lister, upstream, now });
  const inspector = createHostInspector({ db, hosts, now });

  const publicApp = createPublicApp({
    config,
    publisher,
    submissions,
    hostStatus: createHostStatusService({ db, hosts, checker, publisher, now }),
    loadTimeline: (query) => loadTimeline(db, query),
    isOutageSuspected: () => checker.isOutageSuspected(),
    getJwks: () => getJwks(db, now()),
    logReader: createLogReader({ db, publisher, hasWitnesses: config.witnesses !== undefined, now }),
    isStoreShared: store.isShared,
    logger,
  });

  async function startAdminServer({ extraCommands, extraGauges }: AdminExtensions): Promise<AdminServer> {
    const token = randomBytes(32).toString("base64url");
    const adminApp = createAdminApp({
      commands: [
        ...createModerationCommands({ db, hosts, checker, exclusions, inspector, limiter, now }),
        ...createRegistryCommands({ store, hosts, checker, upstream, config }),
        ...extraCommands,
      ],
      runCommand: createCommandRunner({ db, hosts, publisher, logger, now }),
      metrics: createMetrics({ db, hosts, checker, publisher, submissions, checkIntervalMs, now }, extraGauges),
      token,
      logger,
    });
    const url = await startListening(adminApp, "127.0.0.1", config.adminPort);
    // On a full disk both writes fail, and the stored list is still served.
    await recordServerStart(db, getAuditedSettings(config), now()).catch((error) =>
      logger.error({ err: error }, "auditing the start failed"),
    );
    await writeAdminAddress(dataDirectory, { version: 1, url, token }).catch((error) =>
      logger.error({ err: error }, "writing admin.json failed, so isto admin cannot reach this server"),
    );
    return {
      url,
      async close() {
        await deleteAdminAddress(dataDirectory, token);
        await closeServer(adminApp, config.timings.shutdownTimeoutMs);
      },
    };
  }

  return { publicApp, startAdminServer };
}
