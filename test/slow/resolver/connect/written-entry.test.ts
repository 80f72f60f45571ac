import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, it, onTestFinished } from "vitest";
import { apps, resolveConfigPath } from "../../../../resolver/connect/apps.ts";
import { cliPath, runIsto } from "../../../support/cli.ts";
import { readCodeBlocks } from "../../../support/code-blocks.ts";
import { describeWith, findProgram } from "../../../support/prerequisites.ts";
import { createTempPlatform } from "../../../support/resolver/connect/machine.ts";
import { startTestNetwork } from "../../../support/test-network.ts";

function readServers(id, platformInfo) {
  const file = resolveConfigPath(id, { platform: process.platform, ...platformInfo, exists: () => false });
  return JSON.parse(readFileSync(file, "utf8"))[apps[id].serversKey];
}

it("the written entry reaches a holder without the shell's PATH, working directory or variables", async () => {
  const id = "cursor";
  const testNetwork = await startTestNetwork();
  onTestFinished(testNetwork.close);
  const holder = testNetwork.addHolder("auta.example");
  const registry = await testNetwork.startMockRegistry(() => [holder.buildEntry()]);
  const platformInfo = createTempPlatform();
  const env = { ...platformInfo.env, ...testNetwork.env, NODE_EXTRA_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS };
  const flags = ["--registry", registry.url, "--home", "state"];
  await runIsto(["prefer", "SK", "vehicle", holder.host, ...flags], { env, cwd: platformInfo.home });
  await runIsto(["connect", id, ...flags, "--prompt", "host"], { env, cwd: platformInfo.home });

  const entry = readServers(id, platformInfo).isto;
  expect(entry.args).toContain(registry.url);
  const client = new Client({ name: id, version: "1" });
  await client.connect(new StdioClientTransport({ ...entry, env: { ...entry.env, PATH: "" } }));
  onTestFinished(() => client.close());
  const wish = { country: "SK", category: "vehicle", statement: "kombi do 9000 €" };
  const { structuredContent } = await client.callTool({ name: "intent_publish_intent", arguments: wish });
  expect(structuredContent.consentUrl).toContain("https://auta.example/");
  expect(holder.getToolCalls()).toMatchObject([{ arguments: { statement: wish.statement } }]);
});

describeWith({ sh: findProgram("sh") }, "docs/connect.md", () => {
  it("runs as written", () => {
    const platformInfo = createTempPlatform();
    const bin = join(platformInfo.home, "bin");
    mkdirSync(bin);
    symlinkSync(cliPath, join(bin, "isto"));
    const env = { ...platformInfo.env, PATH: bin + delimiter + process.env.PATH };
    const script = readCodeBlocks("docs/connect.md", "sh").join("");
    expect(execFileSync("sh", ["-ec", script], { env, encoding: "utf8", stdio: "pipe" })).toContain("Disconnected");
    expect(readServers("claude-desktop", platformInfo)).toEqual({});
    expect(readServers("vscode", platformInfo).isto).toMatchObject({
      args: [cliPath, "proxy", "--registry", "https://mirror.example/registry.json"],
      env: { HTTPS_PROXY: "http://proxy.example:3128" },
    });
  });
});
