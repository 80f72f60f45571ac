import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, it, onTestFinished, vi } from "vitest";
import { spawnBrowserLauncher } from "../../../../desktop/server/spawn-browser-launcher.ts";
import { createTempDirectory } from "../../../support/cli.ts";
import { describeWith, findProgram } from "../../../support/prerequisites.ts";

describeWith({ sh: findProgram("sh") }, "the browser launcher on macOS", () => {
  it("keeps the ticket off the command line", async () => {
    const directory = createTempDirectory();
    writeFileSync(join(directory, "osascript"), '#!/bin/sh\ncat > "$0.stdin"\n', { mode: 0o755 });
    vi.stubEnv("PATH", directory + delimiter + process.env.PATH);
    onTestFinished(() => void vi.unstubAllEnvs());
    const launcher = await spawnBrowserLauncher("http://127.0.0.1:1/ticket/", "darwin");
    await once(launcher, "exit");
    expect(launcher.spawnargs).toEqual(["osascript"]);
    expect(readFileSync(join(directory, "osascript.stdin"), "utf8")).toBe(
      'open location "http://127.0.0.1:1/ticket/"\n',
    );
  });
});
