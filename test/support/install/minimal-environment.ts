import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, onTestFinished } from "vitest";
import { createTempDirectory } from "../cli.ts";
import { findProgram } from "../prerequisites.ts";

/** An environment with Node, npm, git and a shell on `PATH`, but no compiler, make or Python, and its own npm prefix. */
export function createMinimalEnvironment(variables) {
  const [binDirectory, prefix] = [createTempDirectory(), createTempDirectory()];
  symlinkSync(process.execPath, join(binDirectory, "node"));
  // git's shell scripts need basename, sed and uname.
  for (const name of ["npm", "npx", "sh", "git", "basename", "sed", "uname"]) {
    symlinkSync(findProgram(name), join(binDirectory, name));
  }
  // Drop the variables that `npm test` sets for this checkout, and keep npm's registry configuration.
  const inheritedVariables = Object.entries(process.env).filter(
    ([name]) => !/^(npm_(?!config_)|npm_config_.*prefix|NODE_ENV|GIT_(DIR|INDEX))/i.test(name),
  );
  const env = {
    ...Object.fromEntries(inheritedVariables),
    ...variables,
    PATH: `${join(prefix, "bin")}:${binDirectory}`,
    npm_config_prefix: prefix,
    npm_config_prefer_offline: "true",
    npm_config_audit: "false",
    npm_config_update_notifier: "false",
  };
  return {
    /** Resolves to the script's stdout, or rejects with its output. */
    runScript: (cwd, script) =>
      promisify(execFile)("sh", ["-ec", script], { cwd, env }).then(
        ({ stdout }) => stdout,
        ({ message, stdout }) => Promise.reject(new Error(message + stdout)),
      ),
    /** Starts a command that runs until the test ends, and resolves to the first match of `pattern` in its output. */
    async startAndWaitForOutput(cwd, [command, ...args], pattern) {
      const child = spawn(command, args, { cwd, env });
      const closed = once(child, "close");
      onTestFinished(async () => {
        child.kill();
        await closed;
      });
      let output = "";
      for (const stream of [child.stdout, child.stderr]) stream.on("data", (text) => (output += text));
      await expect.poll(() => pattern.test(output) || child.exitCode !== null, { timeout: 120_000 }).toBe(true);
      expect(output).toMatch(pattern);
      return output.match(pattern);
    },
  };
}
