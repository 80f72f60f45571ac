import { join } from "node:path";
import closeWithGrace from "close-with-grace";
import { type Logger, pino } from "pino";
import { MB, SECOND } from "../schemas/rules/limits.ts";
import type { ServeOptions } from "./config.ts";
import { launchRegistry } from "./launch-registry.ts";

const FORCED_EXIT_TIMEOUT_MS = 20 * SECOND;
/** The build puts both modules in dist/chunks. */
const CHECK_WORKER_PATH = join(import.meta.dirname, "check-worker.js");

/** Runs a registry until the process receives a termination signal. */
export async function serveRegistry(options: ServeOptions): Promise<void> {
  const logger = createLogger();
  const startup = launchRegistry(options, { clock: Date, logger, checkWorkerPath: CHECK_WORKER_PATH });
  const handlers = closeWithGrace({ delay: FORCED_EXIT_TIMEOUT_MS, logger }, async ({ err }) => {
    if (err) logger.fatal({ err }, "uncaught error");
    logger.info("stopping");
    await (await startup).stop();
  });
  await startup.catch((error) => {
    handlers.uninstall();
    throw error;
  });
}

/** Writes JSON lines to standard output. A write error, such as a full disk, does not stop the server. */
function createLogger(): Logger {
  const destination = pino.destination({ dest: 1, sync: true, maxLength: MB }).on("error", () => {});
  return pino(
    { base: undefined, timestamp: pino.stdTimeFunctions.isoTime, formatters: { level: (level) => ({ level }) } },
    destination,
  );
}
