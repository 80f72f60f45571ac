import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { onTestFinished } from "vitest";
import { saveSettings } from "../../../resolver/cache/settings.ts";
import { createFileStore } from "../../../resolver/storage/file-store.ts";
import { cliPath, createTempDirectory, startIsto } from "../cli.ts";
import { startTestNetwork } from "../test-network.ts";
import { writeOsascriptMock } from "./osascript-mock.ts";

export const QUERY = { country: "SK", category: "vehicle" };
export const STATEMENT = "Škoda Octavia kombi, Žilina, do 15 000 €";

/**
 * Sets up three holders, a registry, a home directory and a mock browser for one test. The mock browser logs each
 * URL and exits with `browserExitCode`.
 */
export async function startDesktopEnvironment({ browserExitCode = 0, hasDisplay = true } = {}) {
  const testNetwork = await startTestNetwork();
  onTestFinished(testNetwork.close);
  const holders = [
    testNetwork.addHolder("www.autopriklad.example", { operator: "Auto Príklad s. r. o.", languages: ["sk", "en"] }),
    testNetwork.addHolder("bazar.example", { operator: "Bazár na rohu" }),
    testNetwork.addHolder("byty.example", { operator: "Byty Brno", countries: ["CZ"], categories: ["property"] }),
  ];
  const entries = holders.map((holder) => holder.buildEntry());
  const registry = await testNetwork.startMockRegistry(() => entries);

  const [home, userDirectory] = [createTempDirectory(), createTempDirectory()];
  await saveSettings(createFileStore(home), { registries: [registry.url], quorum: 1 });
  const browserLog = join(userDirectory, "browser.log");
  const browserPath = join(userDirectory, "open");
  writeFileSync(browserPath, `#!/bin/sh\necho "$1" >> "${browserLog}"\nexit ${browserExitCode}\n`, { mode: 0o755 });
  writeOsascriptMock(userDirectory);
  const env = {
    ...testNetwork.env,
    ...{ ISTO_HOME: home, HOME: userDirectory, XDG_CONFIG_HOME: join(userDirectory, ".config") },
    ...{ CLAUDE_CONFIG_DIR: "", CODEX_HOME: "" },
    ...{ DISPLAY: "", WAYLAND_DISPLAY: "", WSL_DISTRO_NAME: "", XDG_CURRENT_DESKTOP: "X-Generic" },
    // On Linux the `open` package runs its own xdg-open, which uses BROWSER. On macOS the app runs `osascript` from PATH.
    BROWSER: hasDisplay ? browserPath : "",
    PATH: `${userDirectory}${delimiter}${process.env.PATH}`,
  };

  return {
    ...{ testNetwork, holders, entries, registry, home, userDirectory, env },
    getOpenedUrls: () => (existsSync(browserLog) ? readFileSync(browserLog, "utf8").trim().split("\n") : []),
    /** The statements that each holder was asked to publish. */
    getPublishedStatements: () =>
      holders.map((holder) =>
        holder
          .getToolCalls()
          .flatMap((call) => (call.name === "intent_publish_intent" ? call.arguments.statement : [])),
      ),
    spawnApp: (args = ["--no-open"]) => spawnApp(env, args),
    spawnProxy: (options = {}) => spawnProxy(env, options),
  };
}

async function spawnApp(env, args) {
  const app = startIsto(["desktop", ...args], { env });
  onTestFinished(() => app.stop("SIGKILL"));
  const [url] = await app.waitForOutput(/http:\S+(?=\n)|Isto is/);
  return { ...app, url };
}

/** Connects the official client to `isto proxy`. With `onElicit` the client supports elicitation. */
async function spawnProxy(env, { onElicit = undefined, args = [cliPath, "proxy"] }) {
  const client = new Client({ name: "agent", version: "1" }, { capabilities: onElicit ? { elicitation: {} } : {} });
  if (onElicit) client.setRequestHandler(ElicitRequestSchema, onElicit);
  const transport = new StdioClientTransport({
    command: process.execPath,
    args,
    env: { ...process.env, ...env },
    stderr: "pipe",
  });
  let stderr = "";
  transport.stderr.on("data", (text) => (stderr += text));
  await client.connect(transport);
  onTestFinished(() => client.close());
  const callTool = (name, args, signal = undefined) => {
    const result = client.callTool({ name, arguments: args }, undefined, { signal });
    result.catch(() => {});
    return result;
  };
  const publish = (wish = {}, signal = undefined) =>
    callTool("intent_publish_intent", { ...QUERY, statement: STATEMENT, ...wish }, signal);
  return { client, pid: transport.pid, callTool, publish, getStderr: () => stderr };
}
