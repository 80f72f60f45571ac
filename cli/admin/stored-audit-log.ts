import { existsSync } from "node:fs";
import { join } from "node:path";
import { requireCurrentFormat } from "../../mirror/db/migrate.ts";
import { openStore } from "../../mirror/db/open.ts";
import { SQLITE_FILE_NAME } from "../../mirror/db/sqlite.ts";
import type { StoreLocation } from "../../mirror/db/types.ts";
import type { AdminOptions } from "../../mirror/http/admin/admin-command.ts";
import { parseAuditFilter } from "../../mirror/http/admin/query-options.ts";
import { readAuditLog } from "../../mirror/services/moderation/audit-log.ts";
import { IstoError } from "../../schemas/rules/errors.ts";

/** Reads the audit log from the store of a stopped server. */
export async function readStoredAuditLog(location: StoreLocation, options: AdminOptions): Promise<object[]> {
  const filter = parseAuditFilter(options, Date.now());
  if (!location.database && !existsSync(join(location.dataDirectory, SQLITE_FILE_NAME))) {
    throw new IstoError(
      "input",
      `There is no store in ${location.dataDirectory}. Pass the server's --data or --database.`,
    );
  }
  const store = await openStore(location, undefined, requireCurrentFormat);
  return readAuditLog(store.db, filter).finally(store.close);
}
