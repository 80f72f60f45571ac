import { join } from "node:path";
import canonicalize from "canonicalize";
import { afterAll, describe, expect, it, onTestFinished } from "vitest";
import { createSaltedLogObject, hashText } from "../../../../../discovery/log/leaf.ts";
import { computeEntriesDigest } from "../../../../../discovery/log/list-digest.ts";
import { parseListProof, verifyListInclusion } from "../../../../../discovery/log/list-proof.ts";
import { restoreBackup } from "../../../../../mirror/db/backup.ts";
import { resetLogOrigin } from "../../../../../mirror/db/log/log-documents.ts";
import { queueVerdictLeaf } from "../../../../../mirror/db/log/verdict-queue.ts";
import { withStore } from "../../../../../mirror/db/open.ts";
import { HOUR } from "../../../../../schemas/rules/limits.ts";
import { createTempDirectory } from "../../../../support/cli.ts";
import { downloadVerifiedLog } from "../../../../support/mirror/log/download-verified-log.ts";
import { startRegistryApp } from "../../../../support/registry-server.ts";
import { startTestNetwork } from "../../../../support/test-network.ts";

const testNetwork = await startTestNetwork();
afterAll(testNetwork.close);

async function startRegistry(args = [], options = {}) {
  const registry = await startRegistryApp(testNetwork, args, options);
  onTestFinished(registry.stop);
  return registry;
}

async function startWithHolder(host) {
  const [registry, holder] = [await startRegistry(), testNetwork.addHolder(host)];
  expect((await registry.submit(host)).status).toBe(200);
  return { registry, holder };
}

const getObjectStatuses = (registry, leaves) =>
  Promise.all(
    leaves
      .filter(({ host, object }) => host && object)
      .map(async ({ object }) => (await registry.get(`/log/objects/${object}`)).status),
  );

describe("the transparency log", () => {
  it("records a listing, a change and a withdrawal, which deletes the host's objects", async () => {
    const { registry, holder } = await startWithHolder("lifecycle.example");
    holder.descriptor.operator.name = 'Nový "názov" 🚗';
    await registry.callAdmin("recheck", [holder.host]);
    const listedLog = await downloadVerifiedLog(registry);
    const { object } = listedLog.leaves.at(-2);
    const body = await (await registry.get(`/log/objects/${object}`)).text();
    expect([hashText(body), body]).toEqual([object, canonicalize(JSON.parse(body))]);
    expect(JSON.parse(body).declared.operator.name).toBe('Nový "názov" 🚗');
    const { digest } = verifyListInclusion(parseListProof(await (await registry.get("/registry.tlog-proof")).text()));
    expect(digest).toBe(computeEntriesDigest((await registry.getRegistry()).entries));

    holder.withdraw();
    await registry.callAdmin("recheck", [holder.host]);
    const log = await downloadVerifiedLog(registry, listedLog);
    expect(log.getLeafTypes(holder.host)).toEqual(["listed", "changed", "withdrawn"]);
    expect(await getObjectStatuses(registry, log.leaves)).toEqual([404, 404]);
  });

  it("adds no leaf for a new check time, a renewal or a restart", async () => {
    const { registry, holder } = await startWithHolder("unchanged.example");
    const { leaves, origin } = await downloadVerifiedLog(registry);
    const entry = await registry.getEntry(holder.host);
    registry.clock.advance(2 * HOUR);
    await registry.callAdmin("recheck", [holder.host]);
    expect(await registry.getEntry(holder.host)).not.toEqual(entry);
    await registry.stop();
    expect(await downloadVerifiedLog(await startRegistry([], { dataDirectory: registry.dataDirectory }))).toMatchObject(
      {
        leaves,
        origin,
      },
    );
  });

  it("publishes a removal's class but not its reason, until the host is reinstated", async () => {
    const { registry, holder } = await startWithHolder("removed.example");
    await registry.callAdmin("remove", [holder.host], { reason: "ticket 4711", options: { class: "fraud" } });
    const removal = (await downloadVerifiedLog(registry)).leaves.at(-2);
    const object = await (await registry.get(`/log/objects/${removal.object}`)).json();
    expect(object).toEqual({ host: holder.host, class: "fraud", salt: expect.stringMatching(/^[0-9a-f]{32}$/) });

    await registry.callAdmin("reinstate", [holder.host]);
    const log = await downloadVerifiedLog(registry);
    expect(log.getLeafTypes(holder.host)).toEqual(["listed", "removed", "reinstated"]);
    expect(await getObjectStatuses(registry, log.leaves)).toEqual([200, 404, 200]);
  });

  it("appends a queued verdict once, and delete-history keeps only the current entry", async () => {
    const { registry: firstRun, holder } = await startWithHolder("appeal.example");
    await firstRun.stop();
    const verdict = { host: holder.host, time: Date.now(), object: createSaltedLogObject({ verdict: "differs" }) };
    await withStore({ dataDirectory: firstRun.dataDirectory }, ({ db }) => queueVerdictLeaf(db, verdict));
    const registry = await startRegistry([], { dataDirectory: firstRun.dataDirectory });
    holder.descriptor.operator.name = "After the appeal";
    await registry.callAdmin("recheck", [holder.host]);

    expect((await registry.callAdmin("delete-history", [holder.host])).body.deletedObjectCount).toBe(2);
    const log = await downloadVerifiedLog(registry);
    expect(log.getLeafTypes(holder.host)).toEqual(["listed", "verdict", "changed"]);
    expect(await getObjectStatuses(registry, log.leaves)).toEqual([404, 404, 200]);
  });

  it("starts from the current entries of a store that has no log, and announces its key with a new ETag", async () => {
    const { registry, holder } = await startWithHolder("existing.example");
    const previousEtag = (await registry.get("/registry.json")).headers.get("etag");
    await registry.stop();
    await withStore({ dataDirectory: registry.dataDirectory }, async ({ db }) => {
      for (const table of ["log_leaves", "log_tiles", "log_objects", "log_hosts"]) await db.deleteFrom(table).execute();
      await resetLogOrigin(db);
    });
    const upgradedRegistry = await startRegistry([], { dataDirectory: registry.dataDirectory, port: registry.port });
    expect((await upgradedRegistry.get("/registry.json")).headers.get("etag")).not.toBe(previousEtag);
    const { leaves } = await downloadVerifiedLog(upgradedRegistry);
    expect(leaves).toMatchObject([{ type: "listed", host: holder.host }, { type: "snapshot" }]);
  });

  it("is kept by a mirror too", async () => {
    const holder = testNetwork.addHolder("mirrored.example");
    const upstream = await testNetwork.startMockRegistry(() => [holder.buildEntry()]);
    const mirror = await startRegistry(["--upstream", upstream.url]);
    await expect.poll(mirror.getHosts).toEqual([holder.host]);
    expect((await downloadVerifiedLog(mirror)).hosts).toEqual([holder.host]);
  });

  it("keeps its origin and leaves across a key rotation", async () => {
    const { registry } = await startWithHolder("rotation.example");
    const previousLog = await downloadVerifiedLog(registry);
    await registry.callAdmin("add-key");
    await registry.callAdmin("rotate-key");
    const currentLog = await downloadVerifiedLog(registry, previousLog);
    expect(currentLog.origin).toBe(previousLog.origin);
    expect(currentLog.logKey).not.toBe(previousLog.logKey);
  });

  it("continues from a backup's leaves under a new origin, which it announces", async () => {
    const { registry } = await startWithHolder("backup.example");
    const previousLog = await downloadVerifiedLog(registry);
    const [file, dataDirectory] = [join(createTempDirectory(), "backup"), createTempDirectory()];
    await registry.callAdmin("backup", [file]);
    await registry.stop();
    const { message } = await restoreBackup(file, { dataDirectory }, { actor: "test", now: Date.now() });
    expect(message).toContain("new origin");

    const restoredRegistry = await startRegistry([], { dataDirectory, port: registry.port });
    const currentLog = await downloadVerifiedLog(restoredRegistry, previousLog);
    expect(currentLog.origin).not.toBe(previousLog.origin);
    expect((await restoredRegistry.get("/registry.json")).headers.get("isto-log-key")).toBe(currentLog.logKey);
  });

  it("serves every earlier partial tile as immutable, and lets no cache store a missing one", async () => {
    const { registry } = await startWithHolder("tiles.example");
    const tile = await registry.get("/log/tile/0/000.p/1");
    expect([tile.headers.get("cache-control"), (await tile.arrayBuffer()).byteLength]).toEqual([
      "public, max-age=31536000, immutable",
      32,
    ]);
    for (const path of ["tile/0/000", "tile/0/000.p/4", "tile/99/000.p/1", "tile/entries/1", "objects/%00"]) {
      const { status, headers } = await registry.get(`/log/${path}`);
      expect([path, status, headers.get("cache-control")]).toEqual([path, 404, "no-store"]);
    }
  });
});
