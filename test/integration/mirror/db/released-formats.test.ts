import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, it, onTestFinished } from "vitest";
import { restoreBackup } from "../../../../mirror/db/backup.ts";
import { createTempDirectory } from "../../../support/cli.ts";
import { createCallerClient } from "../../../support/mirror/adcp/caller-client.ts";
import { startRegistryApp } from "../../../support/registry-server.ts";
import { startTestNetwork } from "../../../support/test-network.ts";

const testNetwork = await startTestNetwork();
afterAll(testNetwork.close);

// Each fixture was written by that release, and the JSON file is what the release served. Its keys are for tests only.
describe.each(["0.1.0"])("a store from release %s", (release) => {
  const getFixturePath = (mode) => join(import.meta.dirname, `../../../fixtures/store/${mode}-${release}`);
  const copyFixture = (fixturePath, dataDirectory) => cpSync(fixturePath, dataDirectory, { recursive: true });

  async function startFromFixture(mode, args = [], populateDirectory = copyFixture) {
    const dataDirectory = createTempDirectory();
    const expected = JSON.parse(readFileSync(`${getFixturePath(mode)}.json`, "utf8"));
    await populateDirectory(getFixturePath(mode), dataDirectory);
    // The hosts are overdue. While their checks hang, no new result replaces the stored one.
    for (const { id } of expected.entries) testNetwork.addSite(id, () => {});
    const registry = await startRegistryApp(testNetwork, args, { dataDirectory });
    onTestFinished(registry.stop);
    expect((await registry.getRegistry()).entries).toEqual(expected.entries);
    expect(new URL((await registry.callAdmin("pin")).body.pin).hash).toBe(expected.key);
    return { registry, expected };
  }

  it("opens completely as a reference instance", async () => {
    const { registry, expected } = await startFromFixture("reference");
    expect(await createCallerClient(registry.url, expected.token).getPrincipal()).toEqual(expected.principal);
    expect((await registry.callAdmin("trail")).body.trail).toMatchObject([...expected.trail, { action: "start" }]);
    expect((await registry.submit("www.fraud.example")).status).toBe(403);
  });

  it("opens completely as a mirror", async () => {
    const { registry, expected } = await startFromFixture("mirror", ["--upstream", "https://list.example/"]);
    expect((await registry.getReport()).hosts).toEqual(expected.hosts);
  });

  it("is restored as a backup, dated by its last snapshot", async () => {
    await startFromFixture("reference", [], async (fixturePath, dataDirectory) => {
      const result = await restoreBackup(
        join(fixturePath, "registry.sqlite"),
        { dataDirectory },
        { actor: "test", now: Date.now() },
      );
      expect(result).toMatchObject({ backupCreatedAt: expect.stringMatching(/^2027-01-04T/), suspendedCallerCount: 1 });
    });
  });
});
