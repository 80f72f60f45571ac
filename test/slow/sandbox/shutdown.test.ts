import { readdirSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { createTempDirectory, startIsto } from "../../support/cli.ts";
import { describeWith } from "../../support/prerequisites.ts";
import {
  createDisplayEnv,
  createUserEnv,
  NO_DISPLAY_ENV,
  startSandbox,
  startSandboxWithDisplay,
} from "../../support/sandbox.ts";
import { CTRL_C, DOWN, ENTER, python3, runInTerminal } from "../../support/terminal.ts";

describe("isto sandbox", () => {
  it("leaves no server running after SIGKILL", async () => {
    const sandbox = await startSandbox();
    expect(await sandbox.countRunningServers()).toBe(4);
    await sandbox.stop("SIGKILL");
    await expect.poll(sandbox.countRunningServers).toBe(0);
  });

  it("removes its files after SIGINT during startup", async () => {
    const env = createUserEnv();
    const sandbox = startIsto(["sandbox"], { env });
    await expect.poll(() => readdirSync(env.TMPDIR, { recursive: true }).length, { interval: 10 }).toBeGreaterThan(2);
    expect(await sandbox.stop("SIGINT")).toMatchObject({ code: 0, stderr: "" });
    expect(readdirSync(env.TMPDIR)).toEqual([]);
  });
});

describeWith({ python3 }, "isto sandbox in a terminal", () => {
  it("falls back to the terminal prompt when the browser fails to start", async () => {
    const terminal = runInTerminal(["sandbox"], createDisplayEnv("exit 3"));
    await terminal.pressAfterPrompt("Which holder?", DOWN, ENTER);
    await terminal.pressAfterPrompt("The sandbox is running", CTRL_C);
    expect(terminal.getScreen()).toMatch(/Wish: A used estate car.*received a wish.*http:\/\/127\S+\/consent\//s);
    expect(await terminal.waitForExitCode()).toBe(0);
  });

  it("exits on one Ctrl-C in the terminal prompt and restores the cursor", async () => {
    const TMPDIR = createTempDirectory();
    const terminal = runInTerminal(["sandbox"], { ...NO_DISPLAY_ENV, TMPDIR });
    await terminal.pressAfterPrompt("Which holder?", CTRL_C);
    expect([await terminal.waitForExitCode(), readdirSync(TMPDIR)]).toEqual([0, []]);
    expect(terminal.getScreen()).not.toContain("The sandbox is running");
    expect(terminal.getRawOutput().split("[?25").at(-1)).toMatch(/^h/);
  });

  it("exits without output on Ctrl-C while the desktop app prompts", async () => {
    const { terminal, listRemainingFiles } = await startSandboxWithDisplay();
    await terminal.pressAfterPrompt("in the window", CTRL_C);
    expect([await terminal.waitForExitCode(), listRemainingFiles()]).toEqual([0, []]);
    expect(terminal.getScreen()).toMatch(/\^C\s*$/);
  });
});
