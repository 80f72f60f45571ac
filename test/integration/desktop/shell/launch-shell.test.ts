import { mkdirSync, realpathSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, it } from "vitest";
import { findElectronBinary } from "../../../../desktop/shell/launch-shell.ts";
import { createTempDirectory } from "../../../support/cli.ts";

/** Returns the binary's path relative to a directory whose `electron` package consists of `files`. */
function findBinaryInPackage(files) {
  const directory = realpathSync(createTempDirectory());
  for (const [name, text] of Object.entries(files)) {
    const path = join(directory, "node_modules/electron", name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, text);
  }
  return findElectronBinary(join(directory, "node_modules/isto-discovery/dist/cli.js"))?.slice(directory.length);
}

describe("findElectronBinary", () => {
  const packageFiles = { "package.json": '{"main": "index.js"}', "index.js": "process.exit(9)" };

  it("finds a downloaded binary without running the package", () => {
    const path = findBinaryInPackage({ ...packageFiles, "path.txt": "App/run", "dist/App/run": "" });
    expect(path).toBe(join("/node_modules/electron/dist/App/run"));
  });

  it("returns undefined if the binary was never downloaded or has been deleted", () => {
    expect(findBinaryInPackage(packageFiles)).toBeUndefined();
    expect(findBinaryInPackage({ ...packageFiles, "path.txt": "electron" })).toBeUndefined();
  });
});
