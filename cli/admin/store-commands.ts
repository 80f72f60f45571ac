import type { Command } from "@commander-js/extra-typings";
import { createDatabaseOption } from "../registry/options.ts";

/** The commands that open the store themselves, while no server is using it. */
export function addStoreCommands(admin: Command<[], { data: string; json?: true }>): void {
  const printResult = (result: { message: string }): void =>
    console.log(admin.opts().json ? JSON.stringify(result, null, 2) : result.message);

  admin
    .command("restore")
    .description("restore a backup into a new data directory or an empty database")
    .argument("<file>")
    .addOption(createDatabaseOption())
    .action(async (file, { database }) => {
      const { restoreBackup } = await import("../../mirror/db/backup.ts");
      const { getOperatorName } = await import("../../mirror/services/moderation/operator-name.ts");
      const location = { dataDirectory: admin.opts().data, database };
      printResult(await restoreBackup(file, location, { actor: getOperatorName(), now: Date.now() }));
    });

  admin
    .command("move")
    .description("copy a stopped server's SQLite store into an empty PostgreSQL database")
    .addOption(createDatabaseOption().makeOptionMandatory())
    .action(async ({ database }) => {
      await (await import("../../mirror/db/backup.ts")).moveToPostgres(admin.opts().data, database);
      printResult({ message: "Moved. Start each instance with --database; the SQLite store no longer opens." });
    });
}
