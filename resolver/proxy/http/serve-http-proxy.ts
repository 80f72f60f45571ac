import closeWithGrace from "close-with-grace";
import { pino } from "pino";
import { MINUTE } from "../../../schemas/rules/limits.ts";
import { getHomeDirectory } from "../../open.ts";
import { createResolver } from "../../resolver.ts";
import { createFileStore } from "../../storage/file-store.ts";
import type { ChatView } from "../view/chat-view.ts";
import { type HttpProxyOptions, parseHttpProxyConfig } from "./config.ts";
import { logStoreErrors } from "./log-store-errors.ts";
import { startRetentionSweep } from "./retention.ts";
import { startHttpProxy } from "./start-http-proxy.ts";

/** Longer than limits.toolCallTimeoutMs, so that a slow holder's answer is still saved. */
const FORCED_EXIT_TIMEOUT_MS = MINUTE;

/** Runs the HTTP proxy until the process receives a termination signal. */
export async function serveHttpProxy(options: HttpProxyOptions, chatView: ChatView): Promise<void> {
  // Invalid flags are reported before the database is opened.
  const { auth } = parseHttpProxyConfig(options);
  const { registry: registries, quorum, allowNetwork, database } = options;
  const logger = pino(
    { base: undefined, timestamp: pino.stdTimeFunctions.isoTime, formatters: { level: (level) => ({ level }) } },
    pino.destination({ sync: true }),
  );
  const store =
    database === undefined
      ? undefined
      : logStoreErrors((await import("../../postgres.ts")).createPostgresStore(database), logger);
  const storage = store ? { store } : { home: getHomeDirectory(options) };
  const resolver = createResolver({ ...storage, registries, quorum, allowNetwork, proxy: "environment" });
  const closeStorage = async (): Promise<void> => {
    await resolver.close();
    await store?.close();
  };
  const dependencies = { resolver, logger, chatView, store: store ?? createFileStore(getHomeDirectory(options)) };
  const proxy = await startHttpProxy(options, dependencies).catch(async (error) => {
    await closeStorage();
    throw error;
  });
  const stopRetentionSweep = startRetentionSweep(resolver, options.retention, logger);
  closeWithGrace({ delay: FORCED_EXIT_TIMEOUT_MS, logger }, async ({ err }) => {
    if (err) logger.fatal({ err }, "uncaught error");
    logger.info("stopping");
    await Promise.all([proxy.stop(), stopRetentionSweep()]);
    await closeStorage();
  });
  logger.info({ url: proxy.url, metricsUrl: proxy.metricsUrl, auth: auth.mode }, "listening");
}
