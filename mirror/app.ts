import { setMaxListeners } from "node:events";
import type { FastifyInstance } from "fastify";
import type { Logger } from "pino";
import type { CheckPool } from "../discovery/check/check-pool.ts";
import type { HttpClient } from "../net/http/http-client.ts";
import { IstoError } from "../schemas/rules/errors.ts";
import { createAdcpServer } from "./adcp/adcp-server.ts";
import type { RegistryServerConfig } from "./config.ts";
import { openStore } from "./db/open.ts";
import { defineCosignatureGauge } from "./http/admin/cosignature-gauge.ts";
import { createHttpApps } from "./http-apps.ts";
import { closeServer, startListening } from "./listen.ts";
import { createRegistryServices } from "./registry-services.ts";
import { registerWitnessServer } from "./witness-server.ts";

export interface Clock {
  /** Unix time in milliseconds. */
  now(): number;
}

export interface RegistryAppDependencies {
  clock: Clock;
  httpClient: HttpClient;
  checkPool: CheckPool;
  logger: Logger;
}

export interface RegistryApp {
  /** The public routes. `inject()` works before `start()`. */
  fastify: FastifyInstance;
  /** Starts the background tasks and binds the public and admin ports. */
  start(): Promise<{ url: string; adminUrl: string }>;
  /** Stops everything and closes the store. Idempotent. */
  stop(): Promise<void>;
}

/** The composition root: opens the store, constructs the services and registers the routes. */
export async function createRegistryApp(
  config: RegistryServerConfig,
  { clock, httpClient, checkPool, logger }: RegistryAppDependencies,
): Promise<RegistryApp> {
  const shutdown = new AbortController();
  setMaxListeners(0, shutdown.signal);
  const store = await openStore(
    { dataDirectory: config.dataDirectory, database: config.databaseUrl },
    config.timings.databaseTimeoutMs,
  );
  const cleanups: (() => Promise<unknown>)[] = [store.close];

  async function stop(): Promise<void> {
    shutdown.abort(new IstoError("unavailable", "The registry is stopping."));
    for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
  }

  try {
    const { services, startBackgroundTasks } = await createRegistryServices({
      config,
      store,
      httpClient,
      checkPool,
      logger,
      now: () => clock.now(),
      shutdownSignal: shutdown.signal,
    });
    const { publicApp: fastify, startAdminServer } = createHttpApps(services);
    const adcp = createAdcpServer(services);
    fastify.register(adcp.plugin);
    const witness = await registerWitnessServer(fastify, services);

    async function start(): Promise<{ url: string; adminUrl: string }> {
      const tasks = [...startBackgroundTasks(), adcp.start()];
      cleanups.push(() => Promise.all(tasks.map(({ completion }) => completion)));
      cleanups.push(() => closeServer(fastify, config.timings.shutdownTimeoutMs));
      const url = await startListening(fastify, config.listenAddress, config.port);
      const admin = await startAdminServer({
        extraCommands: [...adcp.adminCommands, ...witness.adminCommands],
        extraGauges: [defineCosignatureGauge(services), ...adcp.gauges, ...witness.gauges],
      });
      cleanups.push(admin.close);
      const mode = config.mirror ? "mirror" : "reference";
      logger.info({ url, publicUrl: config.publicUrl, adminUrl: admin.url, mode }, "listening");
      return { url, adminUrl: admin.url };
    }

    return { fastify, start, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
