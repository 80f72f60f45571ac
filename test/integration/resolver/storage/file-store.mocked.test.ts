import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { readdirSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { rename, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, expect, it, vi } from "vitest";
import { createFileStore } from "../../../../resolver/storage/file-store.ts";
import { createTempDirectory } from "../../../support/cli.ts";
import { findFilesContaining, listFiles } from "../../../support/resolver/intents/sender-fixture.ts";
import { testStoreContract } from "../../../support/resolver/storage/store-contract.ts";

vi.mock("node:fs/promises", async (importOriginal) => {
  const original = await importOriginal();
  return { ...original, rename: vi.fn(original.rename), writeFile: vi.fn(original.writeFile) };
});

const createSystemError = (code) => Object.assign(new Error(code), { code });

describe("createFileStore", () => {
  testStoreContract(() => createFileStore(join(createTempDirectory(), "home")));

  it.skipIf(process.platform === "win32")(
    "writes one private file per record, and leaves no temporary file",
    async () => {
      const home = join(createTempDirectory(), "home");
      await createFileStore(home).put("c", "a", "1");
      await createFileStore(home).create("c", "b", "2");
      const modes = ["", ...readdirSync(home, { recursive: true })].map(
        (path) => statSync(join(home, path)).mode & 0o777,
      );
      expect(modes.sort()).toEqual([0o600, 0o600, 0o700, 0o700, 0o700]);
    },
  );

  it("never exposes a partial record", async () => {
    const store = createFileStore(createTempDirectory());
    const texts = ["a", "b"].map((letter) => letter.repeat(2_000_000));
    let isWriting = true;
    const writes = [store.create("c", "k", texts[0]), ...[1, 0, 1].map((index) => store.put("c", "k", texts[index]))];
    Promise.all(writes).finally(() => {
      isWriting = false;
    });
    while (isWriting) expect((await store.list("c")).every((text) => texts.includes(text))).toBe(true);
  });

  it("retries a rename that fails with EPERM", async () => {
    const store = createFileStore(createTempDirectory());
    rename.mockRejectedValueOnce(createSystemError("EPERM"));
    await store.put("c", "k", "1");
    expect(await store.get("c", "k")).toBe("1");
  });

  it("keeps the previous record if the disk is full", async () => {
    const home = createTempDirectory();
    const store = createFileStore(home);
    await store.put("c", "k", "1");
    writeFile.mockImplementationOnce(async (path) => {
      writeFileSync(path, "partial");
      throw createSystemError("ENOSPC");
    });
    await expect(store.put("c", "k", "2")).rejects.toMatchObject({ kind: "unavailable" });
    expect([await store.get("c", "k"), listFiles(home).length]).toEqual(["1", 1]);
  });

  it("deletes the temporary files of killed processes, including those of 0.1.0", async () => {
    const home = createTempDirectory();
    await createFileStore(home).put("c", "k", "1");
    const legacyPath = `${listFiles(home)[0]}.${randomUUID()}`;
    const getTemporaryPath = (pid) => join(home, "tmp", `${pid}-${randomUUID()}`);
    const [abandonedPath, activePath] = [spawnSync(process.execPath, ["-v"]).pid, process.pid].map(getTemporaryPath);
    for (const path of [legacyPath, abandonedPath, activePath]) writeFileSync(path, "kombi");
    utimesSync(legacyPath, 0, 0);
    expect(await createFileStore(home).list("c")).toEqual(["1"]);
    expect(findFilesContaining(home, "kombi")).toEqual([activePath]);
  });

  it("names a home path that is not a directory", async () => {
    const home = join(createTempDirectory(), "file");
    writeFileSync(home, "");
    await expect(createFileStore(home).put("c", "k", "1")).rejects.toThrow(`The home directory ${home} cannot be used`);
  });
});
