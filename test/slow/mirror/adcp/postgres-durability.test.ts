import { join } from "node:path";
import { afterAll, beforeAll, it } from "vitest";
import { createTempDirectory, runIsto } from "../../../support/cli.ts";
import {
  runCrashScenario,
  runCrashUnderLoadScenario,
  runTransferScenario,
  transferThroughBackup,
} from "../../../support/mirror/adcp/durability-scenarios.ts";
import { initdb, startPostgres } from "../../../support/postgres.ts";
import { describeWith } from "../../../support/prerequisites.ts";
import { startTestNetwork } from "../../../support/test-network.ts";

const testNetwork = await startTestNetwork();
afterAll(testNetwork.close);

describeWith({ initdb }, "on PostgreSQL", () => {
  let postgres;
  beforeAll(async () => {
    postgres = await startPostgres();
  });
  afterAll(() => postgres.close());

  it("a backup to SQLite preserves callers, keys, replies and queued webhooks", async () =>
    runTransferScenario(testNetwork, ["--database", await postgres.createDatabase()], transferThroughBackup));

  it("a restore suspends the callers, and preserves their queued webhooks", () =>
    runTransferScenario(testNetwork, [], async (registry) => {
      const [file, dataDirectory] = [join(createTempDirectory(), "backup"), createTempDirectory()];
      const database = ["--database", await postgres.createDatabase()];
      await registry.runAdmin("backup", file);
      await registry.stop();
      await runIsto(["admin", "restore", file, ...database, "--data", dataDirectory]);
      return { targetArgs: database, dataDirectory, isRestore: true };
    }));

  it("isto admin move preserves callers, keys, replies and queued webhooks", () =>
    runTransferScenario(testNetwork, [], async (registry) => {
      const database = ["--database", await postgres.createDatabase()];
      await registry.stop();
      await runIsto(["admin", "move", ...database, "--data", registry.dataDirectory]);
      return { targetArgs: database, dataDirectory: createTempDirectory() };
    }));

  it("kill -9 under concurrent syncs loses none that was acknowledged", async () => {
    await runCrashUnderLoadScenario(testNetwork, ["--database", await postgres.createDatabase()]);
  });

  // The retry waits for the lease of the killed process to expire.
  it("kill -9 before the commit stores nothing, and after the commit the reply is replayed", async () => {
    await runCrashScenario(testNetwork, ["--database", await postgres.createDatabase()]);
  });
});
