import { spawn } from "node:child_process";
import { once } from "node:events";
import { stripVTControlCharacters } from "node:util";
import { expect, onTestFinished } from "vitest";
import { cliPath } from "./cli.ts";
import { findProgram } from "./prerequisites.ts";

/** For `describeWith({ python3 }, …)`: Node has no pseudo-terminal of its own. */
export const python3 = findProgram("python3");
export const [DOWN, ENTER, CTRL_C] = ["\u001b[B", "\r", "\u0003"];

const PTY_SCRIPT = `import os, pty, sys
sys.exit(os.waitstatus_to_exitcode(pty.spawn(["sh", "-c", 'stty cols 160 rows 40; exec "$@"', "sh", *sys.argv[1:]])))`;

/** Runs the built `isto`, or another script, in a terminal, until it exits or the test finishes. */
export function runInTerminal(args, env, script = cliPath) {
  const child = spawn(python3, ["-c", PTY_SCRIPT, process.execPath, script, ...args], {
    env: { ...process.env, TERM: "xterm", ...env },
  });
  onTestFinished(() => void child.kill());
  let rawOutput = "";
  child.stdout.setEncoding("utf8").on("data", (text) => (rawOutput += text));
  const completion = once(child, "close");
  const getScreen = () => stripVTControlCharacters(rawOutput);
  return {
    getScreen,
    getRawOutput: () => rawOutput,
    async pressAfterPrompt(expectedText, ...keys) {
      await expect.poll(getScreen).toContain(expectedText);
      child.stdin.write(keys.join(""));
    },
    waitForExitCode: async () => (await completion)[0],
  };
}
