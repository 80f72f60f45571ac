import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { moveToPostgres, restoreBackup } from "../../../../mirror/db/backup.ts";
import { withStore } from "../../../../mirror/db/open.ts";
import { fetchRegistry } from "../../../../resolver/web.ts";
import { createTempDirectory } from "../../../support/cli.ts";
import { downloadVerifiedLog } from "../../../support/mirror/log/download-verified-log.ts";
import { startMockWitness } from "../../../support/mirror/log/mock-witness.ts";
import { queueVerdicts } from "../../../support/mirror/log/queue-verdicts.ts";
import { initdb, startPostgres } from "../../../support/postgres.ts";
import { describeWith } from "../../../support/prerequisites.ts";
import { startRegistryApp, startRegistryServer } from "../../../support/registry-server.ts";
import { startTestNetwork } from "../../../support/test-network.ts";

const testNetwork = await startTestNetwork();
afterAll(testNetwork.close);

async function startRegistry(args, options = {}) {
  const registry = await startRegistryApp(testNetwork, args, options);
  onTestFinished(registry.stop);
  return registry;
}

async function expectCosignedHosts(registry, hosts) {
  const { pin } = (await registry.callAdmin("pin")).body;
  const address = `${registry.url}${new URL(pin).hash}`;
  await expect.poll(async () => (await fetchRegistry(address)).entries.map(({ id }) => id)).toEqual(hosts);
}

it("never forks when it is killed during appends", { timeout: 600_000 }, async () => {
  // The witness sees checkpoints until the kill, and refuses every later one if any of them was rolled back.
  const { args } = await startMockWitness(testNetwork, "witness.example");
  const holder = testNetwork.addHolder("changing.example");
  let server = await startRegistryServer(testNetwork, args);
  onTestFinished(() => server.stop());
  await server.submit(holder.host);
  let log = await downloadVerifiedLog(server);
  let changeCount = 0;

  async function appendUntilKilled() {
    for (;;) {
      holder.descriptor.operator.name = `Name ${++changeCount}`;
      await server.callAdmin("recheck", [holder.host]);
    }
  }

  for (const killDelayMs of fc.sample(fc.noBias(fc.nat(1000)), 10)) {
    holder.descriptor.operator.name = `Name ${++changeCount}`;
    await server.callAdmin("recheck", [holder.host]);
    log = await downloadVerifiedLog(server, log);
    await Promise.allSettled([appendUntilKilled(), sleep(killDelayMs).then(() => server.stop("SIGKILL"))]);
    server = await startRegistryServer(testNetwork, args, { dataDirectory: server.dataDirectory });
    expect((await downloadVerifiedLog(server, log)).origin).toBe(log.origin);
  }
  await server.submit(testNetwork.addHolder("last.example").host);
  await expectCosignedHosts(server, [holder.host, "last.example"]);
  expect(log.getLeafTypes(holder.host).length).toBeGreaterThan(10);
});

describeWith({ PostgreSQL: initdb }, "the log on PostgreSQL", () => {
  let postgres;
  beforeAll(async () => {
    postgres = await startPostgres();
  });
  afterAll(() => postgres.close());

  it("is one log, with one leaf per change, when two instances append concurrently", async () => {
    const witness = await startMockWitness(testNetwork, "witness.example");
    const args = ["--database", await postgres.createDatabase(), ...witness.args];
    const instances = await Promise.all([startRegistry(args), startRegistry(args)]);
    const hosts = Array.from({ length: 10 }, (_, index) => testNetwork.addHolder(`h${index}.example`).host);
    await Promise.all(hosts.map((host, index) => instances[index % 2].submit(host)));
    await Promise.all([instances[0].callAdmin("remove", [hosts[0]]), instances[1].callAdmin("remove", [hosts[1]])]);
    await instances[1].callAdmin("reinstate", [hosts[0]]);

    const log = await downloadVerifiedLog(instances[1], await downloadVerifiedLog(instances[0]));
    expect(hosts.map((host) => log.getLeafTypes(host).join())).toEqual([
      "listed,removed,reinstated",
      "listed,removed",
      ...Array(8).fill("listed"),
    ]);
    for (const instance of instances) await expectCosignedHosts(instance, log.hosts);
  });

  it("keeps its origin when it is moved there, and gets a new one when its backup is restored", async () => {
    const dataDirectory = createTempDirectory();
    await withStore({ dataDirectory }, ({ db }) => queueVerdicts(db, 600));
    const sqliteRegistry = await startRegistry([], { dataDirectory });
    await sqliteRegistry.submit(testNetwork.addHolder("moved.example").host);
    const originalLog = await downloadVerifiedLog(sqliteRegistry);
    await sqliteRegistry.stop();

    const database = await postgres.createDatabase();
    await moveToPostgres(dataDirectory, database);
    const postgresRegistry = await startRegistry(["--database", database]);
    await postgresRegistry.submit(testNetwork.addHolder("added.example").host);
    const movedLog = await downloadVerifiedLog(postgresRegistry, originalLog);
    expect(movedLog).toMatchObject({ logKey: originalLog.logKey, hosts: ["added.example", "moved.example"] });

    const [file, restoredDirectory] = [join(createTempDirectory(), "backup"), createTempDirectory()];
    await postgresRegistry.callAdmin("backup", [file]);
    await restoreBackup(file, { dataDirectory: restoredDirectory }, { actor: "test", now: Date.now() });
    const restoredLog = await downloadVerifiedLog(
      await startRegistry([], { dataDirectory: restoredDirectory }),
      movedLog,
    );
    expect(restoredLog.origin).not.toBe(movedLog.origin);
  });
});
