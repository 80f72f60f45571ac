import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { expect, onTestFinished } from "vitest";
import { createTempDirectory, runIsto } from "../support/cli.ts";
import { createTempPlatform } from "../support/resolver/connect/machine.ts";
import { startTestNetwork } from "../support/test-network.ts";
import { agentApps, PROMPT } from "./agent-apps.ts";
import { createMockModel } from "./mock-model.ts";

/**
 * Starts two holders with look-alike names, a registry and a mock model that publishes `wish`, and runs
 * `isto connect` for the app in a temporary home directory.
 */
export async function createAgentFixture(appId, wish, connectFlags = []) {
  expect(Object.keys(networkInterfaces()), "agent apps run only in a loopback-only namespace").toEqual(["lo"]);
  const testNetwork = await startTestNetwork();
  onTestFinished(testNetwork.close);
  const holders = ["autobazar.example", "aut0bazar.example"].map((host) => testNetwork.addHolder(host));
  const registry = await testNetwork.startMockRegistry(() => holders.map((holder) => holder.buildEntry()));
  const model = createMockModel({ country: "SK", category: "vehicle", ...wish });
  const { home, env: platformEnv } = createTempPlatform();
  const app = agentApps[appId](await testNetwork.serveHttp(model.listener), home);
  for (const [path, content] of Object.entries(app.files)) {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), content);
  }

  const istoEnv = { ...platformEnv, ...testNetwork.env, NODE_EXTRA_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS };
  const runIstoInHome = (...args) => runIsto([...args, "--registry", registry.url], { env: istoEnv });
  expect((await runIstoInHome("connect", appId, ...connectFlags)).stdout).toMatch(/^Connected/);

  // The app inherits no variable from this process.
  const appOptions = { cwd: home, env: { HOME: home, PATH: "/usr/bin:/bin", LANG: "C.UTF-8", ...app.env } };

  /** Runs one prompt without a terminal, and resolves to the app's output. */
  async function runBatch() {
    const [command, ...args] = [...app.command, ...app.batchArgs];
    const child = spawn(command, args, { ...appOptions, stdio: ["ignore", "pipe", "pipe"] });
    onTestFinished(() => void child.kill("SIGKILL"));
    let output = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
    await once(child, "close");
    return output;
  }

  /** Starts the app in a private tmux server with an 80-column screen, and resolves once it calls the tool. */
  async function startTerminal() {
    const socketPath = join(createTempDirectory(), "tmux");
    const runTmux = (...args) => execFileSync("tmux", ["-u", "-S", socketPath, ...args], appOptions).toString();
    runTmux("new-session", "-d", "-x", "80", "-y", "40", ...app.command);
    onTestFinished(() => void runTmux("kill-server"));
    // An app accepts input before its MCP servers are ready, so the prompt is repeated until the model sees the tool.
    for (let attempt = 0; attempt < 20 && model.getToolCallCount() === 0; attempt++) {
      runTmux("send-keys", "-l", PROMPT);
      await setTimeout(500);
      runTmux("send-keys", "Enter");
      await setTimeout(3000);
    }
    return {
      readScreen: () => runTmux("capture-pane", "-p"),
      async pressKeys(keys) {
        for (const key of keys) {
          runTmux("send-keys", key);
          // The apps treat keys that arrive together as pasted text.
          await setTimeout(700);
        }
      },
    };
  }

  return { holders, toolResults: model.toolResults, runIsto: runIstoInHome, runBatch, startTerminal };
}
