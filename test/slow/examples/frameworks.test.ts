import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, it } from "vitest";
import { createTempDirectory } from "../../support/cli.ts";
import { repositoryRoot } from "../../support/prerequisites.ts";
import { QUERY, useSenderFixture } from "../../support/resolver/intents/sender-fixture.ts";
import { sendJson } from "../../support/scripted-holder.ts";

const fixture = useSenderFixture();

// Each module installs a default provider whose model calls registry_find_holders, then repeats the result.
const toolCall = `name = "registry_find_holders", input = ${JSON.stringify(JSON.stringify(QUERY))}`;
const vercelProviderModule = `const ${toolCall};
  async function doGenerate({ prompt }) {
    const { role, content } = prompt.at(-1);
    const part = role === "tool"
      ? { type: "text", text: JSON.stringify(content) }
      : { type: "tool-call", toolCallId: "1", toolName: name, input };
    const finishReason = { unified: role === "tool" ? "stop" : "tool-calls" };
    return { content: [part], finishReason, usage: { inputTokens: {}, outputTokens: {} }, warnings: [] };
  }
  globalThis.AI_SDK_DEFAULT_PROVIDER = { languageModel: () => ({ specificationVersion: "v3", doGenerate }) };`;
const openaiProviderModule = `const ${toolCall};
  const { setDefaultModelProvider, Usage } = await import("file://${repositoryRoot}/node_modules/@openai/agents/dist/index.mjs");
  async function getResponse(request) {
    const { output } = request.input.at(-1);
    const item = output
      ? { type: "message", role: "assistant", status: "completed", content: [{ type: "output_text", text: output.text }] }
      : { type: "function_call", callId: "1", name, arguments: input };
    return { output: [item], usage: new Usage() };
  }
  setDefaultModelProvider({ getModel: () => ({ getResponse }) });`;

it.each([
  ["vercel-ai.mjs", vercelProviderModule],
  ["openai-agents.mjs", openaiProviderModule],
])("examples/%s reads ISTO_REGISTRY through HTTPS_PROXY", async (fileName, providerModule) => {
  const holder = fixture.addHolder();
  const registry = { version: "0.2", attribution: "Test", entries: [holder.buildEntry()] };
  fixture.testNetwork.addSite("registry.example", (_, response) => sendJson(response, registry));
  const preloadUrl = `data:text/javascript,${encodeURIComponent(providerModule)}`;
  const args = ["--import", preloadUrl, join(repositoryRoot, "examples", fileName), "mock", "Find me a car."];
  const env = { ...process.env, ...fixture.testNetwork.env, ISTO_REGISTRY: "https://registry.example" };
  const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: createTempDirectory(), env });
  expect(stdout).toContain(holder.url);
});
