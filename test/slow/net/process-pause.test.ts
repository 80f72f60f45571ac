import { spawn } from "node:child_process";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, expect, it, onTestFinished } from "vitest";
import { repositoryRoot } from "../../support/prerequisites.ts";
import { createScriptedHolder, sendJson } from "../../support/scripted-holder.ts";
import { startTestNetwork } from "../../support/test-network.ts";

const testNetwork = await startTestNetwork();
afterAll(testNetwork.close);

/** Evaluates `expression` in a child process that has an `httpClient`. `result` resolves to its value. */
function evaluateInChild(expression) {
  const source = `
    import { checkHost } from "./discovery/check/check-host.ts";
    import { createHttpClient } from "./net/http/http-client.ts";
    import { connectMcp } from "./net/mcp/mcp-client.ts";
    const httpClient = createHttpClient({ proxy: "${testNetwork.proxyUrl}", timeouts: { toolCallMs: 3000 } });
    console.log(JSON.stringify(await ${expression}));`;
  const options = { cwd: repositoryRoot, stdio: ["ignore", "pipe", "inherit"] };
  const child = spawn(process.execPath, ["--import", "tsx", "--input-type=module", "--eval", source], options);
  onTestFinished(() => void child.kill("SIGKILL"));
  return {
    result: text(child.stdout).then(JSON.parse),
    async pauseProcess(durationMs, onPaused) {
      child.kill("SIGSTOP");
      await sleep(100);
      onPaused();
      await sleep(durationMs);
      child.kill("SIGCONT");
    },
  };
}

it("uses a tool result that arrived while the process was stopped for longer than toolCallMs", async () => {
  const result = { content: [], structuredContent: { intentCode: "c-1" } };
  const holder = createScriptedHolder(testNetwork, {
    "tools/call": (response, { id }) => child.pauseProcess(5000, () => sendJson(response, { id, result })),
  });
  const child = evaluateInChild(`(await connectMcp(httpClient, "${holder.url}")).callTool("tool", {})`);
  expect(await child.result).toMatchObject(result);
});

it("repeats a check whose connection closed while the process was stopped for 12 seconds", async () => {
  const script = {
    initialize(response) {
      script.initialize = undefined;
      return child.pauseProcess(12_000, () => response.destroy());
    },
  };
  const holder = createScriptedHolder(testNetwork, script);
  const child = evaluateInChild(`checkHost(httpClient, "${holder.host}")`);
  expect((await child.result).servers).toMatchObject([{ status: "active" }]);
  expect(holder.getSteps().filter((step) => step === "descriptor")).toHaveLength(2);
});
