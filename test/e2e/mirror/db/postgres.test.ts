import { sql } from "kysely";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { createLeaseManager } from "../../../../mirror/db/lease-manager.ts";
import { openStore, withStore } from "../../../../mirror/db/open.ts";
import { withWriteLock } from "../../../../mirror/db/write-lock.ts";
import { MINUTE, SECOND } from "../../../../schemas/rules/limits.ts";
import { HOST, START_TIME } from "../../../support/mirror/check-fixtures.ts";
import { measureFailoverRecoveryMs, startFailoverProxy } from "../../../support/mirror/failover-scenario.ts";
import { declareStoreTests, incrementDueAt, loadHosts, openTestStore } from "../../../support/mirror/store-suite.ts";
import { initdb, startPostgres } from "../../../support/postgres.ts";
import { describeWith } from "../../../support/prerequisites.ts";
import { startRegistryApp } from "../../../support/registry-server.ts";
import { startTestNetwork } from "../../../support/test-network.ts";

const testNetwork = await startTestNetwork();
afterAll(testNetwork.close);

describeWith({ PostgreSQL: initdb }, "the PostgreSQL store", () => {
  let postgres;
  beforeAll(async () => {
    postgres = await startPostgres();
  });
  afterAll(() => postgres.close());

  declareStoreTests(() => postgres.createDatabase());

  it("replicates updates and deletions between instances", async () => {
    const store = await openTestStore(await postgres.createDatabase());
    const [writer, reader] = [await loadHosts(store), await loadHosts(store)];
    for (let round = 0; round < 5; round++) await Promise.all([writer, reader].map(incrementDueAt));
    await reader.loadChanges();
    expect(reader.get(HOST).dueAt).toBe(10);
    await writer.update(HOST, () => undefined);
    await reader.loadChanges();
    expect(reader.list()).toEqual([]);
  });

  it("grants another instance's lease only after it has expired", async () => {
    const store = await openTestStore(await postgres.createDatabase());
    const createLeasesAt = (elapsedMs) =>
      createLeaseManager(store, () => START_TIME + elapsedMs, new AbortController().signal);
    const results = await createLeasesAt(0).run("task", async () => [
      await createLeasesAt(SECOND).tryRun("task", async () => "early"),
      await createLeasesAt(MINUTE).tryRun("task", async () => "late"),
    ]);
    expect(results).toEqual([undefined, { result: "late" }]);
  });

  it("serves the pages and /mcp from the signed list when it loads another instance's snapshot", async () => {
    const database = await postgres.createDatabase();
    const args = ["--database", database, "--public-url", "https://list.example"];
    const firstInstance = await startRegistryApp(testNetwork, args);
    await firstInstance.submit(testNetwork.addHolder("signed.example").host);
    // The background tasks of this instance do not run again, so it publishes nothing after its start.
    const timings = { maxSleepMs: MINUTE, pollIntervalMs: MINUTE, publishDelayMs: MINUTE };
    const secondInstance = await startRegistryApp(testNetwork, args, { timings });
    onTestFinished(secondInstance.stop);
    await firstInstance.submit(testNetwork.addHolder("adopted.example").host);
    await firstInstance.stop();
    await withStore({ database }, async (store) => {
      const hosts = await loadHosts(store);
      const record = structuredClone(hosts.get("adopted.example"));
      record.entry.declared.operator.name = "Unsigned name";
      await hosts.update(record.host, () => record);
    });

    const params = { name: "registry_find_holders", arguments: { country: "SK", category: "vehicle" } };
    const mcpResponse = await fetch(`${secondInstance.url}/mcp`, {
      method: "POST",
      headers: { "content-type": "application/json", accept: "application/json, text/event-stream" },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params }),
    });
    for (const response of [
      mcpResponse,
      await secondInstance.get("/registry/"),
      await secondInstance.get("/registry.json"),
    ]) {
      const text = await response.text();
      expect(text).toContain("Operator of adopted.example");
      expect(text).not.toContain("Unsigned name");
    }
  });

  it("resumes checking and publishing after a failover that leaves its connections unresponsive", async () => {
    const timings = { databaseTimeoutMs: SECOND, leaseDurationMs: 2 * SECOND, snapshotLoadTimeoutMs: 100 };
    expect(await measureFailoverRecoveryMs(testNetwork, await postgres.createDatabase(), timings)).toBeGreaterThan(
      SECOND,
    );
  });

  it("waits for a slow query, and recovers the write lock from a stalled transaction", async () => {
    const proxy = await startFailoverProxy(await postgres.createDatabase());
    const store = await openStore({ database: proxy.url }, 700);
    onTestFinished(store.close);
    await sql`select pg_sleep(1)`.execute(store.db);
    const interruptedWrite = withWriteLock(store, (transaction) => {
      proxy.failOver();
      return sql`select 1`.execute(transaction);
    });
    await expect(interruptedWrite).rejects.toThrow();
    expect(await withWriteLock(store, async () => "acquired")).toBe("acquired");
  });
});
