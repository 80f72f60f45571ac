// `npm run test:agents`: installs the agent apps, then runs this directory's tests in a network namespace that has
// only a loopback interface. Set TEST_AGENTS_DIRECTORY to keep the installation between runs.
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const PACKAGES = ["@anthropic-ai/claude-code", "@google/gemini-cli", "@openai/codex", "opencode-ai"];

const directory = process.env.TEST_AGENTS_DIRECTORY ?? mkdtempSync(join(tmpdir(), "isto-agents-"));
try {
  // Install scripts would run the apps' code outside the namespace.
  const flags = ["--prefix", directory, "--ignore-scripts", "--no-audit", "--no-fund"];
  if (!existsSync(join(directory, "node_modules"))) {
    execFileSync("npm", ["install", ...flags, ...PACKAGES], { stdio: "inherit" });
  }
  const vitest = ["npx", "vitest", "run", "--config", "test/agents/vitest.config.ts", ...process.argv.slice(2)];
  // The PID namespace ends the daemons that an app leaves running.
  const namespaceFlags = ["--net", "--map-root-user", "--pid", "--fork", "--kill-child", "--mount-proc"];
  const { status, error } = spawnSync(
    "unshare",
    [...namespaceFlags, "sh", "-ec", 'ip link set lo up; exec "$@"', "sh", ...vitest],
    { stdio: "inherit", env: { ...process.env, TEST_AGENTS_DIRECTORY: directory } },
  );
  if (error) throw error;
  process.exitCode = status ?? 1;
} finally {
  if (!process.env.TEST_AGENTS_DIRECTORY) rmSync(directory, { recursive: true, force: true });
}
