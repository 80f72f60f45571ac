import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, it } from "vitest";
import { createTempDirectory } from "../../../support/cli.ts";
import { describeWith, findToolPath } from "../../../support/prerequisites.ts";
import { startRegistryApp } from "../../../support/registry-server.ts";
import { startTestNetwork } from "../../../support/test-network.ts";

const [nodePath, suitePath] = [
  findToolPath("conda/bin/node"),
  findToolPath("node_modules/@modelcontextprotocol/conformance/dist/index.js"),
];
describeWith({ "Node 22": nodePath, "the MCP conformance suite": suitePath }, "/mcp", () => {
  let testNetwork;
  let registryServer;
  beforeAll(async () => {
    testNetwork = await startTestNetwork();
    registryServer = await startRegistryApp(testNetwork);
  });
  afterAll(() => Promise.all([registryServer.stop(), testNetwork.close()]));

  it.each(["server-initialize", "ping", "tools-list", "server-sse-multiple-streams", "dns-rebinding-protection"])(
    "passes %s",
    async (scenario) => {
      const { stdout } = await promisify(execFile)(
        nodePath,
        [suitePath, "server", "--url", `${registryServer.url}/mcp`, "--scenario", scenario],
        { cwd: createTempDirectory() },
      );
      expect(stdout).toMatch(/Passed: \d+\/\d+, 0 failed/);
    },
  );
});
