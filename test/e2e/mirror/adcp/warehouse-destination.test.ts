import { hash } from "node:crypto";
import canonicalize from "canonicalize";
import pg from "pg";
import { afterAll, beforeAll, expect, it } from "vitest";
import { SECOND } from "../../../../schemas/rules/limits.ts";
import { readCodeBlocks } from "../../../support/code-blocks.ts";
import { listNewHolder, startAdcpRegistry } from "../../../support/mirror/adcp/adcp-registry.ts";
import { addCaller } from "../../../support/mirror/adcp/caller-client.ts";
import { buildWarehouseDestination } from "../../../support/mirror/adcp/configuration-builders.ts";
import { initdb, startPostgres } from "../../../support/postgres.ts";
import { describeWith } from "../../../support/prerequisites.ts";
import { startTestNetwork } from "../../../support/test-network.ts";

describeWith({ initdb }, "warehouse destinations on a real PostgreSQL server", () => {
  let testNetwork;
  let postgres;
  let registry;
  let ownerClient;

  beforeAll(async () => {
    [testNetwork, postgres] = await Promise.all([startTestNetwork(), startPostgres()]);
    const url = new URL(await postgres.createDatabase());
    ownerClient = new pg.Client(url.href);
    await ownerClient.connect();
    await ownerClient.query("create role isto_registry login; create role caller; set timezone = 'Asia/Tokyo'");
    url.username = "isto_registry";
    registry = await startAdcpRegistry(testNetwork, ["--warehouse-url", url.href], {
      options: { reportInterval: 100 },
    });
    await listNewHolder(testNetwork, registry, { operator: "O'Brien'); drop table x; -- Žilina" });
  });
  afterAll(async () => {
    await Promise.all([registry?.stop(), ownerClient?.end()]);
    await Promise.all([postgres?.close(), testNetwork?.close()]);
  });

  /** Runs `sql` as the schema's owner, then lets the registry's backoff elapse. */
  async function runAsOwner(sql) {
    const results = await ownerClient.query(`set local role caller; ${sql}`);
    registry.clock.advance(SECOND);
    return results.at(-1).rows;
  }

  async function addWarehouseCaller(schema) {
    await ownerClient.query(`create schema if not exists ${schema} authorization caller`);
    const caller = await addCaller(registry);
    await registry.runAdmin("grant-feed", caller.name);
    const { configuration } = await caller.sync({
      reporting_destinations: [buildWarehouseDestination({ location: schema })],
    });
    const [{ destination_ref: ref, issues }] = configuration.reporting_destinations;
    return {
      ...caller,
      ref,
      proofSql: issues[0].details.proof_statement,
      grantSql: `grant usage, create on schema ${schema} to isto_registry`,
      getStatus: async () => (await caller.getDeliveryStatus()).destinations[0],
    };
  }

  async function addCallerWithDelivery(schema) {
    const caller = await addWarehouseCaller(schema);
    await runAsOwner(`${caller.proofSql}; ${caller.grantSql}`);
    await expect.poll(caller.getStatus).toMatchObject({ last_success_at: expect.any(String), queued: 0 });
    return caller;
  }

  it("runs the SQL of docs/principals.md, and commits each revision in one transaction with its digest", async () => {
    const [setupSql, querySql] = readCodeBlocks("docs/principals.md", "sql");
    const caller = await addWarehouseCaller("analytics");
    await runAsOwner(setupSql.replace("REF", caller.ref));
    await expect.poll(caller.getStatus).toMatchObject({ last_success_at: expect.any(String) });
    await listNewHolder(testNetwork, registry);
    const { entries } = await registry.getRegistry();
    await expect.poll(() => runAsOwner(querySql)).toHaveLength(entries.length);

    const revisions = await runAsOwner(
      "select *, xmin::text as commit_id from analytics.isto_revisions order by sequence",
    );
    expect(revisions.map(({ row_count }) => Number(row_count))).toEqual([entries.length - 1, entries.length]);
    const { sequence, sha256, transaction_id, commit_id } = revisions[1];
    const rows = await runAsOwner(
      `select *, xmin::text as commit_id from analytics.isto_servers where sequence = ${sequence}`,
    );
    expect([commit_id, ...rows.map((row) => row.commit_id)]).toEqual(Array(rows.length + 1).fill(transaction_id));
    expect(rows.map(({ operator }) => operator).sort()).toEqual(
      entries.map(({ declared }) => declared.operator.name).sort(),
    );
    const lines = rows.map(({ destination_ref: _, sequence: __, commit_id: ___, ...row }) => `${canonicalize(row)}\n`);
    expect(hash("sha256", lines.sort().join(""))).toBe(sha256);
  });

  it("requires both the proof and the grant, and accepts no other caller's proof", async () => {
    const owner = await addWarehouseCaller("contested");
    const otherCaller = await addWarehouseCaller("contested");
    await runAsOwner(owner.proofSql);
    await expect.poll(owner.getFirstDestination).toMatchObject({ setup: { action: "grant_access" } });
    await runAsOwner(owner.grantSql);
    await expect.poll(owner.getStatus).toMatchObject({ last_success_at: expect.any(String) });
    expect(await otherCaller.getFirstDestination()).toMatchObject({ setup: { action: "prove_control" } });
    expect(await runAsOwner("select distinct destination_ref from contested.isto_servers")).toEqual([
      { destination_ref: owner.ref },
    ]);
  });

  it("does not write to a table that the caller created", async () => {
    const caller = await addWarehouseCaller("preexisting");
    await runAsOwner(`${caller.proofSql}; ${caller.grantSql};
      create table preexisting.isto_servers (host text); grant all on preexisting.isto_servers to isto_registry`);
    await expect.poll(caller.getFirstDestination).toMatchObject({ setup: { action: "grant_access" } });
    expect(await runAsOwner("select tablename from pg_tables where schemaname = 'preexisting'")).toEqual([
      { tablename: "isto_servers" },
    ]);
  });

  it("rolls back a revision that fails partway, and retries it", async () => {
    const caller = await addCallerWithDelivery("failing");
    const countRevisions = async () => (await runAsOwner("select from failing.isto_revisions")).length;
    await ownerClient.query("alter table failing.isto_servers add constraint rejects_rows check (false) not valid");
    await listNewHolder(testNetwork, registry);
    await expect.poll(caller.getStatus).toMatchObject({ last_failure: "storage unavailable", queued: 1 });
    expect(await countRevisions()).toBe(1);
    await ownerClient.query("alter table failing.isto_servers drop constraint rejects_rows");
    await expect.poll(countRevisions).toBe(2);
  });

  it("stops delivering when the proof is removed", async () => {
    const caller = await addCallerWithDelivery("transferred");
    await runAsOwner("comment on schema transferred is null");
    await listNewHolder(testNetwork, registry);
    await expect.poll(caller.getFirstDestination).toMatchObject({ state: "action_required" });
    expect(await runAsOwner("select from transferred.isto_revisions")).toHaveLength(1);
  });

  it("names the destination and the offering when it rejects bigquery", async () => {
    const destination = buildWarehouseDestination({ transport: "bigquery", location: "project.dataset" });
    const { errors } = await (await addCaller(registry)).sync({ reporting_destinations: [destination] });
    expect(errors).toMatchObject([
      {
        code: "UNSUPPORTED_FEATURE",
        field: "configuration.reporting_destinations[0].transport",
        message:
          'Destination "analytics" has the unsupported transport bigquery. This registry offers warehouse_materialization over postgresql (native_commit, canonical_digest).',
      },
    ]);
  });
});
