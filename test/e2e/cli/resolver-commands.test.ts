import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { saveSettings } from "../../../resolver/cache/settings.ts";
import { openResolver } from "../../../resolver/open.ts";
import { createFileStore } from "../../../resolver/storage/file-store.ts";
import { createTempDirectory, runIsto } from "../../support/cli.ts";
import { buildEntry, getHosts, useResolverFixture, VEHICLE_QUERY } from "../../support/resolver/registry-fixture.ts";

const fixture = useResolverFixture();

async function setUpCli(entries) {
  const registry = await fixture.startRegistry(entries);
  const env = { ...fixture.testNetwork.env, ISTO_HOME: createTempDirectory(), ISTO_REGISTRY: registry.url };
  return { registry, home: env.ISTO_HOME, runCommand: (line) => runIsto(line.split(" "), { env }) };
}

describe("isto find", () => {
  it("prints the library's result, and makes one request for any number of runs", async () => {
    const { registry, runCommand, home } = await setUpCli([
      buildEntry("a.example"),
      buildEntry("b.example", { languages: ["en"] }),
    ]);
    const { code, stdout, stderr } = await runCommand("find sk Vehicle --language en --json");
    const result = await fixture
      .createResolver({ registries: [registry.url], home, clock: Date.now })
      .find({ ...VEHICLE_QUERY, language: "en" });
    expect([code, stderr, JSON.parse(stdout), getHosts(result)]).toEqual([0, "", result, ["b.example"]]);
    expect((await runCommand("find SK vehicle")).stdout).toMatch(
      /^a\.example · calls itself "Operator of a.*no ranking.*Data: Test registry/s,
    );
    expect(registry.requests).toHaveLength(1);
  });

  it("exits 1 for no match, 2 for invalid input and 3 when the list is unavailable", async () => {
    const { registry, runCommand } = await setUpCli([buildEntry("a.example")]);
    registry.isDown = true;
    const unavailableResult = await runCommand("find SK vehicle --json");
    expect([unavailableResult.code, JSON.parse(unavailableResult.stdout).outcome]).toEqual([3, "unavailable"]);
    registry.isDown = false;
    expect(await runCommand("find CZ vehicle")).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("on offer: SK"),
    });
    expect(await runCommand("find UK vehicle")).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/^isto: .*GB\.\n$/),
    });
    expect(await runCommand("find SK vehicle --quorum 2")).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("quorum"),
    });
  });

  it("reports a home directory that is not writable, and still lists the holders", async () => {
    const { runCommand } = await setUpCli([buildEntry("a.example")]);
    const home = join(createTempDirectory(), "file");
    writeFileSync(home, "");
    expect(await runCommand(`find Slovensko vehicle --home ${home}`)).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^a\.example.*not cached\. .*home/s),
    });
  });

  it("removes control characters from an operator's name", async () => {
    const { runCommand } = await setUpCli([
      buildEntry("a.example", { operator: "<script>=1+1\u001b[2J\u202e\nb.example" }),
    ]);
    expect((await runCommand("find SK vehicle")).stdout).toContain('calls itself "<script>=1+1[2J b.example"');
  });
});

it("§7.2 isto choose never chooses without a terminal, follows isto prefer, and isto forget undoes that", async () => {
  const holder = fixture.testNetwork.addHolder("a.example");
  const { runCommand } = await setUpCli([holder.buildEntry()]);
  const noTerminalResult = {
    code: 2,
    stdout: expect.stringContaining("a.example"),
    stderr: expect.stringContaining("isto prefer SK vehicle HOST"),
  };
  expect(await runCommand("choose sk vehicle")).toMatchObject(noTerminalResult);
  expect((await runCommand("prefer SK vehicle b.example")).code).toBe(1);
  expect((await runCommand("prefer SK vehicle A.example")).code).toBe(0);
  expect(await runCommand("choose SK vehicle")).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("isto forget SK vehicle"),
  });
  holder.withdraw();
  expect(await runCommand("choose SK vehicle")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("withdrawn"),
  });
  expect((await runCommand("forget")).stdout).toContain("Forgot a.example");
  expect(await runCommand("choose SK vehicle")).toMatchObject(noTerminalResult);
});

describe("saved settings", () => {
  it("apply where no flag is given, also to a resolver that is already running", async () => {
    const [firstRegistry, secondRegistry] = [
      await fixture.startRegistry([buildEntry("a.example")]),
      await fixture.startRegistry([buildEntry("b.example")]),
    ];
    const home = createTempDirectory();
    await saveSettings(createFileStore(home), { registries: [firstRegistry.url], quorum: 1 });
    const [resolverWithSettings, resolverWithFlag] = [
      openResolver({ home }),
      openResolver({ home, registry: [firstRegistry.url] }),
    ];
    expect(getHosts(await resolverWithSettings.find(VEHICLE_QUERY))).toEqual(["a.example"]);
    await saveSettings(createFileStore(home), { registries: [firstRegistry.url, secondRegistry.url], quorum: 2 });
    expect((await resolverWithSettings.find(VEHICLE_QUERY)).outcome).toBe("no-match");
    expect(getHosts(await resolverWithFlag.find(VEHICLE_QUERY))).toEqual(["a.example"]);
    await Promise.all([resolverWithSettings.close(), resolverWithFlag.close()]);
  });

  it("are not saved if they are invalid", async () => {
    const home = join(createTempDirectory(), "home");
    await expect(saveSettings(createFileStore(home), { registries: [], quorum: 1 })).rejects.toThrow("At least one");
    await expect(
      saveSettings(createFileStore(home), { registries: ["https://r.example#key=1"], quorum: 1 }),
    ).rejects.toThrow("key");
    expect(existsSync(home)).toBe(false);
  });
});

it("§7.2 isto choose says how to undo a remembered holder that has withdrawn", async () => {
  const holder = fixture.testNetwork.addHolder("a.example");
  const env = {
    ...fixture.testNetwork.env,
    ISTO_REGISTRY: (await fixture.startRegistry([holder.buildEntry()])).url,
    ISTO_HOME: createTempDirectory(),
  };
  await runIsto(["prefer", "SK", "vehicle", holder.host], { env });
  holder.withdraw();
  expect(await runIsto(["choose", "SK", "vehicle"], { env })).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/withdrawn.*isto forget SK vehicle/),
  });
  expect((await runIsto(["forget", " sk", "Vehicle "], { env })).stdout).toContain("Forgot a.example");
});
