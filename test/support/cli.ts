import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const cliPath = join(import.meta.dirname, "../../dist/cli.js");

const directories = [];
const children = new Set();
process.on("exit", () => {
  for (const child of children) child.kill("SIGKILL");
  for (const directory of directories) rmSync(directory, { recursive: true, force: true });
});

/** Creates an empty directory that is removed when the test process exits. */
export function createTempDirectory() {
  const directory = mkdtempSync(join(process.env.TEST_TEMP_DIRECTORY ?? tmpdir(), "isto-"));
  directories.push(directory);
  return directory;
}

/** Starts the built `isto`, with a temporary home directory unless `env` sets one. */
export function startIsto(args, { env = {}, cwd = undefined, input = undefined } = {}) {
  const child = spawn(process.execPath, [cliPath, ...args], {
    cwd,
    env: { ...process.env, ISTO_HOME: createTempDirectory(), ...env },
  });
  children.add(child);
  const output = { stdout: "", stderr: "" };
  for (const name of ["stdout", "stderr"]) child[name].setEncoding("utf8").on("data", (text) => (output[name] += text));
  if (input !== undefined) child.stdin.end(input);
  const completion = once(child, "close").then(([code, signal]) => {
    children.delete(child);
    return { code, signal, ...output };
  });
  return {
    child,
    output,
    completion,
    /** Resolves to the match once either stream has printed it. */
    waitForOutput: (pattern) =>
      new Promise((resolve, reject) => {
        const checkOutput = () => {
          const match = `${output.stdout}\n${output.stderr}`.match(pattern);
          if (!match) return;
          child.stdout.off("data", checkOutput);
          child.stderr.off("data", checkOutput);
          resolve(match);
        };
        child.stdout.on("data", checkOutput);
        child.stderr.on("data", checkOutput);
        checkOutput();
        completion.then(() =>
          reject(new Error(`isto exited before it printed ${pattern}:\n${output.stdout}${output.stderr}`)),
        );
      }),
    stop: (signal = "SIGTERM") => {
      child.kill(signal);
      return completion;
    },
  };
}

/** Runs the built `isto` until it exits, and resolves to `{ code, stdout, stderr }`. */
export function runIsto(args, options = {}) {
  return startIsto(args, { input: "", ...options }).completion;
}
