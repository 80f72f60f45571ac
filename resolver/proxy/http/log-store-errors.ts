import type { Logger } from "pino";
import { getErrorMessage, IstoError } from "../../../schemas/rules/errors.ts";
import { SECOND } from "../../../schemas/rules/limits.ts";
import type { PostgresStore } from "../../postgres.ts";

const MIN_LOG_INTERVAL_MS = 10 * SECOND;

/** A database error can name a host or a role, so it goes to the operator's log, and the caller gets a generic one. */
export function logStoreErrors(store: PostgresStore, logger: Pick<Logger, "error">): PostgresStore {
  let loggedAtMs = Number.NEGATIVE_INFINITY;

  function handleError(cause: unknown): never {
    if (performance.now() - loggedAtMs >= MIN_LOG_INTERVAL_MS) {
      loggedAtMs = performance.now();
      logger.error({ reason: getErrorMessage(cause) }, "a database query failed");
    }
    throw new IstoError("unavailable", "The proxy's database is unavailable.");
  }

  return {
    get: (...args) => store.get(...args).catch(handleError),
    put: (...args) => store.put(...args).catch(handleError),
    create: (...args) => store.create(...args).catch(handleError),
    delete: (...args) => store.delete(...args).catch(handleError),
    list: (...args) => store.list(...args).catch(handleError),
    clear: async (...args) => store.clear?.(...args).catch(handleError),
    close: store.close,
  };
}
