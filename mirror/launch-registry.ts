import type { Logger } from "pino";
import { createCheckPool } from "../discovery/check/check-pool.ts";
import { createHttpClient, type HttpClientOptions } from "../net/http/http-client.ts";
import { formatRegistryUserAgent } from "../schemas/rules/protocol.ts";
import { type Clock, createRegistryApp, type RegistryApp } from "./app.ts";
import { loadConfig, type ServeOptions, type Timings } from "./config.ts";
import { formatListenUrl, reservePort } from "./listen.ts";

export interface RunningRegistry extends Pick<RegistryApp, "fastify" | "stop"> {
  url: string;
  adminUrl: string;
}

export interface LaunchDependencies {
  clock: Clock;
  logger: Logger;
  timings?: Partial<Timings>;
  /** The built `check-worker.ts`. Without it, every check runs on this thread. */
  checkWorkerPath?: string;
}

/** Validates the options, creates the HTTP client, the check pool and the app, and starts listening. */
export async function launchRegistry(
  options: ServeOptions,
  { clock, logger, timings, checkWorkerPath }: LaunchDependencies,
): Promise<RunningRegistry> {
  const reservation = options.port === 0 ? await reservePort(options.listen) : undefined;
  const port = reservation?.port ?? options.port;
  const cleanups: (() => unknown)[] = [() => reservation?.release()];
  const stop = async (): Promise<void> => {
    for (const cleanup of cleanups.splice(0).reverse()) await cleanup();
  };

  try {
    const config = await loadConfig({ ...options, port }, formatListenUrl(options.listen, port), timings);
    const httpClientOptions: HttpClientOptions = {
      allowNetwork: options.allowNetwork,
      proxy: options.outboundProxy,
      profile: "registry",
      userAgent: formatRegistryUserAgent(config.publicUrl),
    };
    const httpClient = createHttpClient(httpClientOptions);
    const checkPool = createCheckPool(
      httpClient,
      checkWorkerPath ? { path: checkWorkerPath, httpClientOptions } : undefined,
    );
    cleanups.push(httpClient.close, checkPool.close);
    const app = await createRegistryApp(config, { clock, httpClient, checkPool, logger });
    cleanups.push(app.stop);
    await app.fastify.ready();
    reservation?.release();
    return { ...(await app.start()), fastify: app.fastify, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
