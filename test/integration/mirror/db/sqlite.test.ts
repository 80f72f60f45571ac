import { mkdirSync, readdirSync, rmSync, statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, it, onTestFinished } from "vitest";
import { lockDirectory } from "../../../../mirror/db/directory-lock.ts";
import { createTempDirectory } from "../../../support/cli.ts";
import { declareStoreTests } from "../../../support/mirror/store-suite.ts";
import { startRegistryApp } from "../../../support/registry-server.ts";
import { startTestNetwork } from "../../../support/test-network.ts";

const testNetwork = await startTestNetwork();
afterAll(testNetwork.close);

describe("the SQLite store", () => declareStoreTests(async () => undefined));

async function createUsedDataDirectory() {
  const registry = await startRegistryApp(testNetwork);
  await registry.submit(testNetwork.addHolder("cars.example").host);
  await registry.stop();
  return {
    dataDirectory: registry.dataDirectory,
    file: join(registry.dataDirectory, "registry.sqlite"),
    logs: registry.getLogs(),
  };
}

describe("a data directory", () => {
  it("is locked by exactly one of several simultaneous attempts, even with a long path", async () => {
    const directory = join(createTempDirectory(), "a long name ".repeat(15));
    mkdirSync(directory);
    const results = await Promise.allSettled(Array.from({ length: 6 }, () => lockDirectory(directory)));
    const releaseFunctions = results.flatMap(({ value }) => value ?? []);
    expect(releaseFunctions).toHaveLength(1);
    await releaseFunctions[0]();
    expect(readdirSync(directory)).toEqual([]);
  });

  it("has files that other users cannot read", async () => {
    const { dataDirectory, stop } = await startRegistryApp(testNetwork);
    onTestFinished(stop);
    const files = readdirSync(dataDirectory).map((name) => statSync(join(dataDirectory, name)));
    expect(files.filter((file) => file.isFile()).map(({ mode }) => mode & 0o077)).toEqual([0, 0, 0]);
  });

  it("logs a warning at the first start only", async () => {
    const { dataDirectory, logs } = await createUsedDataDirectory();
    const restarted = await startRegistryApp(testNetwork, [], { dataDirectory });
    onTestFinished(restarted.stop);
    expect([logs, restarted.getLogs()].map((lines) => lines.filter(({ level }) => level === "warn"))).toMatchObject([
      [{ store: dataDirectory, msg: expect.stringContaining("created a new store and a new signing key") }],
      [],
    ]);
  });

  it("of a reference instance is refused with --upstream", async () => {
    const { dataDirectory } = await createUsedDataDirectory();
    const startup = startRegistryApp(testNetwork, ["--upstream", "https://list.example/"], { dataDirectory });
    await expect(startup).rejects.toThrow("Omit --upstream");
  });

  it.each([
    ["has 0 bytes", (file) => truncateSync(file), "the file is empty"],
    ["has other content", (file) => writeFileSync(file, "other content ".repeat(100)), "file is not a database"],
    [
      "is missing beside its write-ahead log",
      (file) => [rmSync(file), writeFileSync(`${file}-wal`, "frames")],
      "the file is missing",
    ],
  ])("is refused and left unchanged if the store %s", async (_name, damageFile, expectedText) => {
    const { dataDirectory, file } = await createUsedDataDirectory();
    damageFile(file);
    const getSize = () => statSync(file, { throwIfNoEntry: false })?.size;
    const expectedSize = getSize();
    await expect(startRegistryApp(testNetwork, [], { dataDirectory })).rejects.toThrow(`${file}: ${expectedText}`);
    expect(getSize()).toBe(expectedSize);
  });
});
