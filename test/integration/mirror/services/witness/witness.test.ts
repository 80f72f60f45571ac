import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, describe, expect, it, onTestFinished } from "vitest";
import { encodeLeaf } from "../../../../../discovery/log/leaf.ts";
import { encodeEntryBundle } from "../../../../../discovery/log/tiles.ts";
import { restoreBackup } from "../../../../../mirror/db/backup.ts";
import { KB, MINUTE } from "../../../../../schemas/rules/limits.ts";
import { createTempDirectory } from "../../../../support/cli.ts";
import { startWitness, startWitnessFixture, withOperatorName } from "../../../../support/mirror/witness-fixture.ts";
import { defineWitnessTests } from "../../../../support/mirror/witness-suite.ts";
import { startRegistryApp } from "../../../../support/registry-server.ts";
import { startTestNetwork } from "../../../../support/test-network.ts";

const testNetwork = await startTestNetwork();
afterAll(testNetwork.close);

const FALSE_LEAF = encodeLeaf({ type: "withdrawn", time: "2027-01-01T00:00:00Z", host: "other.example" });

async function expectLogFinding(mirror, kind, statementKinds) {
  await expect.poll(mirror.listFindingKinds).toEqual([kind]);
  const { logFindings } = await mirror.loadVerifiedEvidence("any.example");
  expect(logFindings.map(({ statements }) => statements.map((statement) => statement.kind))).toEqual([statementKinds]);
}

describe("the witness on SQLite", () => defineWitnessTests(testNetwork));

describe("an upstream that contradicts its log", () => {
  it("is proven to have forked when it rewrites a leaf and appends", async () => {
    const { entries, log, mirror } = await startWitnessFixture(testNetwork);
    await mirror.addCheckpoint(await log.buildWitnessRequest(0));
    log.leaves[1] = FALSE_LEAF;
    log.publish(entries.slice(1));
    expect((await mirror.sync()).problem).toMatch(/forked.*sizes 4 and 6/);
    expect((await mirror.addCheckpoint(await log.buildWitnessRequest(4))).status).toBe(422);
    await expectLogFinding(mirror, "fork", ["checkpoint", "checkpoint", "fork"]);
    const { token } = JSON.parse(await readFile(join(mirror.dataDirectory, "admin.json"), "utf8"));
    const metrics = await fetch(`${mirror.adminUrl}/metrics`, { headers: { authorization: `Bearer ${token}` } });
    expect(await metrics.text()).toContain("isto_upstream_log_findings 1");
  });

  it("is proven to have forked when only the witness receives the other checkpoint", async () => {
    const { log, mirror } = await startWitnessFixture(testNetwork);
    await mirror.addCheckpoint(await log.buildWitnessRequest(0));
    expect((await mirror.addCheckpoint(await log.buildWitnessRequest(4, log.leaves.with(1, FALSE_LEAF)))).status).toBe(
      409,
    );
    await expectLogFinding(mirror, "fork", ["checkpoint", "checkpoint", "fork"]);
  });

  it("gets no first cosignature for a fork of the history that the mirror has read", async () => {
    const { log, mirror } = await startWitnessFixture(testNetwork);
    expect((await mirror.addCheckpoint(await log.buildWitnessRequest(0, log.leaves.with(1, FALSE_LEAF)))).status).toBe(
      422,
    );
    await expectLogFinding(mirror, "fork", ["checkpoint", "checkpoint", "fork"]);
  });

  it("has no leaf stored whose text would not match its hash", async () => {
    const { entries, log, mirror } = await startWitnessFixture(testNetwork);
    log.leaves.push(Buffer.from(`\ufeff${Buffer.from(FALSE_LEAF)}`));
    log.publish(entries);
    expect((await mirror.sync()).problem).toMatch(/Invalid leaf: expected UTF-8/);
  });

  it("gets no more cosignatures after it has one for a history that it does not serve", async () => {
    const { entries, log, mirror } = await startWitnessFixture(testNetwork);
    const hiddenLeaves = [...log.leaves, FALSE_LEAF];
    log.publish(entries.slice(1));
    expect((await mirror.addCheckpoint(await log.buildWitnessRequest(0, hiddenLeaves))).status).toBe(200);
    await expectLogFinding(mirror, "fork", ["checkpoint", "checkpoint", "fork"]);
    expect((await mirror.addCheckpoint(await log.buildWitnessRequest(5, hiddenLeaves))).status).toBe(422);
  });

  it("is reported when it serves leaves that its checkpoint does not cover", async () => {
    const { entries, log, mirror } = await startWitnessFixture(testNetwork);
    log.publish(entries.slice(1));
    log.overrideBody = (path) =>
      path.includes("entries") ? encodeEntryBundle(log.leaves.with(4, FALSE_LEAF)) : undefined;
    await mirror.sync();
    await expectLogFinding(mirror, "invalid-leaves", ["checkpoint", "checkpoint"]);
    log.overrideBody = undefined;
    expect((await mirror.sync()).problem).toBeNull();
  });

  it("is reported when a snapshot's digest is not that of its leaves, even if a correct one follows", async () => {
    const { entries, log, mirror } = await startWitnessFixture(testNetwork);
    log.appendLeaf({ type: "snapshot", object: "0".repeat(64) });
    log.publish(entries);
    await mirror.sync();
    await expectLogFinding(mirror, "digest-mismatch", ["leaf"]);
  });

  it("is reported when it signs a list outside its log, and the false entry gets a verdict", async () => {
    const { entries, log, mirror } = await startWitnessFixture(testNetwork);
    log.entries = log.entries.with(0, withOperatorName(log.entries[0], "Impostor"));
    expect((await mirror.syncFullList()).problem).toMatch(/not in its log/);
    await expectLogFinding(mirror, "unlogged-list", ["checkpoint", "leaf", "list"]);
    await expect.poll(() => mirror.getVerdict(entries[0].id)).toMatchObject({ verdict: "differs" });
    const { findings } = await mirror.loadVerifiedEvidence(entries[0].id);
    expect(findings[0].statements).toMatchObject([
      { content: { entry: { declared: { operator: { name: "Impostor" } } } } },
    ]);
  });

  it("is refused when it signs an old logged list again, and gets no fresh cosignature for it", async () => {
    const { entries, log, mirror } = await startWitnessFixture(testNetwork);
    const [oldEntries, oldRequest] = [log.entries, await log.buildWitnessRequest(4)];
    await mirror.addCheckpoint(await log.buildWitnessRequest(0));
    log.publish(entries.slice(1));
    await mirror.sync();
    log.entries = oldEntries;
    expect(await mirror.syncFullList()).toMatchObject({ failed: true });
    await expectLogFinding(mirror, "replayed-list", ["checkpoint", "leaf", "list"]);
    expect(await mirror.getHosts()).not.toContain(entries[0].id);
    expect(await mirror.addCheckpoint(oldRequest)).toMatchObject({ status: 409, text: "6\n" });
  });

  it("has a new origin cosigned only after accept-log", async () => {
    const { log, mirror } = await startWitnessFixture(testNetwork);
    expect((await mirror.callAdmin("accept-log")).status).toBe(409);
    await log.setOrigin("upstream.example/log/2");
    expect((await mirror.sync()).problem).toMatch(/replaced its log.*accept-log/);
    expect((await mirror.addCheckpoint(await log.buildWitnessRequest(0))).status).toBe(404);
    expect((await mirror.callAdmin("accept-log")).body.problem).toBeNull();
    expect((await mirror.addCheckpoint(await log.buildWitnessRequest(0))).status).toBe(200);
    await expectLogFinding(mirror, "reset", ["checkpoint", "checkpoint"]);
  });
});

describe("sync by delta", () => {
  it("applies changes with no request for the list, until the random read is due", async () => {
    const { entries, log, mirror } = await startWitnessFixture(testNetwork);
    const countListRequests = () => log.requestedPaths.filter((path) => path.startsWith("/snapshots/")).length;
    const newHolder = testNetwork.addHolder("delta-new.example");
    log.publish([...entries.slice(1), newHolder.buildEntry()]);
    mirror.clock.advance(5 * MINUTE);
    await mirror.sync();
    await expect.poll(mirror.getHosts).toEqual([newHolder.host, entries[1].id, entries[2].id]);
    expect(countListRequests()).toBe(1);
    expect((await mirror.syncFullList()).problem).toBeNull();
    expect(countListRequests()).toBe(2);
  });

  it("reads the whole list when an object is unavailable", async () => {
    const { entries, log, mirror } = await startWitnessFixture(testNetwork);
    log.overrideBody = (path) => (path.includes("objects") ? "{}" : undefined);
    log.publish([...entries, testNetwork.addHolder("delta-missing.example").buildEntry()]);
    expect((await mirror.sync()).problem).toBeNull();
    await expect.poll(mirror.getHosts).toContain("delta-missing.example");
  });

  it("follows the log without reading the whole list when the signature has the maximum size", async () => {
    const { entries, log, mirror } = await startWitnessFixture(testNetwork);
    Object.assign(log, { minSignatureBytes: 32 * KB, requestedPaths: [] });
    log.publish(entries.slice(1));
    expect((await mirror.sync()).problem).toBeNull();
    expect(log.requestedPaths).toContain("/registry.jws");
    expect(log.requestedPaths.filter((path) => path.endsWith(".json"))).toEqual([]);
  });

  it("quarantines leaves that drop most hosts", async () => {
    const { entries, log, mirror } = await startWitnessFixture(testNetwork, { grace: 10 * MINUTE });
    log.publish(entries.slice(2));
    expect((await mirror.sync()).problem).toMatch(/drops 2 of 3 hosts/);
  });
});

describe("a mirror of a real registry", () => {
  it("applies a restored list that is older than its last one, and accepts the new log", async () => {
    const hosts = ["a", "b", "c"].map((suffix) => testNetwork.addHolder(`restored-${suffix}.example`).host);
    const [file, dataDirectory] = [join(createTempDirectory(), "backup"), createTempDirectory()];
    const firstRun = await startRegistryApp(testNetwork);
    for (const host of hosts.slice(0, 2)) await firstRun.submit(host);
    await firstRun.callAdmin("backup", [file]);
    await firstRun.submit(hosts[2]);
    const mirror = await startWitness(testNetwork, firstRun.url);
    await expect.poll(mirror.getHosts).toEqual(hosts);
    await firstRun.stop();
    await restoreBackup(file, { dataDirectory }, { actor: "test", now: Date.now() });
    const upstream = await startRegistryApp(testNetwork, [], { dataDirectory, port: firstRun.port });
    onTestFinished(upstream.stop);

    await expect.poll(async () => (await mirror.sync()).problem).toContain("accept-log");
    expect((await mirror.callAdmin("accept-log")).body.problem).toBeNull();
    await expect.poll(mirror.getHosts).toEqual(hosts.slice(0, 2));
  });

  it("cosigns it across a key rotation, and shows the public class of a removal", async () => {
    const hosts = ["a", "b", "c"].map((suffix) => testNetwork.addHolder(`real-${suffix}.example`).host);
    const firstRun = await startRegistryApp(testNetwork);
    for (const host of hosts) await firstRun.submit(host);
    const mirror = await startWitness(testNetwork, firstRun.url);
    await expect.poll(mirror.getHosts).toEqual(hosts);
    await firstRun.stop();
    const witnessArgs = ["--witness", `${mirror.url}/witness#key=${mirror.witnessKey}`];
    const upstream = await startRegistryApp(testNetwork, witnessArgs, {
      dataDirectory: firstRun.dataDirectory,
      port: firstRun.port,
    });
    onTestFinished(upstream.stop);

    await upstream.callAdmin("add-key");
    await upstream.callAdmin("rotate-key");
    await upstream.callAdmin("remove", [hosts[0]], { options: { class: "fraud" }, reason: "A private note" });
    await expect.poll(async () => (await mirror.sync()).problem).toBeNull();
    await expect.poll(() => mirror.getVerdict(hosts[0])).toMatchObject({ verdict: "omitted", removalClass: "fraud" });
    expect(await (await mirror.get("/registry/verdicts")).text()).toContain("<strong>fraud</strong>");
    const checkpoint = (await (await upstream.get("/log/checkpoint")).text()).split("\n\n")[0];
    const fetchProof = async () => (await upstream.get("/registry.tlog-proof")).text();
    await expect.poll(fetchProof, { timeout: 20_000 }).toContain(checkpoint);
    expect(await fetchProof()).toContain(`— ${mirror.witnessKey.split("+")[0]} `);
    const { findings, logFindings } = await mirror.loadVerifiedEvidence(hosts[0]);
    expect(findings[0].statements).toMatchObject([
      { leaf: { type: "removed" }, object: expect.stringContaining("fraud") },
    ]);
    expect(logFindings).toEqual([]);
  });
});
