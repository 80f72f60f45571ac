import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, it } from "vitest";
import { cliPath, createTempDirectory, runIsto } from "../../../support/cli.ts";
import { describeWith, findToolPath } from "../../../support/prerequisites.ts";
import { startProxyFixture } from "../../../support/resolver/proxy/proxy-fixture.ts";
import { runWishLifecycle } from "../../../support/resolver/proxy/wish-lifecycle.ts";

const runFile = promisify(execFile);

const node22 = findToolPath("conda/bin/node");
const inspector = findToolPath("node_modules/@modelcontextprotocol/inspector/clients/launcher/build/index.js");

describeWith({ node22, inspector }, "with the MCP Inspector's CLI", () => {
  function runInspector({ env }, ...args) {
    const config = join(createTempDirectory(), "mcp.json");
    const { NODE_EXTRA_CA_CERTS, PATH } = process.env;
    const server = { command: process.execPath, args: [cliPath, "proxy"], env: { ...env, NODE_EXTRA_CA_CERTS } };
    writeFileSync(config, JSON.stringify({ mcpServers: { isto: server } }));
    const command = [inspector, "--cli", "--config", config, "--server", "isto", ...args];
    return runFile(node22, command, {
      env: { PATH, HOME: createTempDirectory(), MCP_INSPECTOR_SECRET_STORE: "memory" },
    });
  }

  it("the tools' schemas are portable", async () => {
    const { stdout, stderr } = await runInspector(await startProxyFixture(), "--method", "tools/list", "--strict");
    expect(JSON.parse(stdout).tools).toHaveLength(7);
    expect(stderr).not.toMatch(/portab|schema/i);
  });

  it("a wish's lifecycle runs with a preferred holder", { timeout: 180_000 }, async () => {
    const fixture = await startProxyFixture();
    expect(await runIsto(["prefer", "SK", "vehicle", fixture.betaHolder.host], fixture)).toMatchObject({ code: 0 });
    await runWishLifecycle(fixture, () => async (name, args = {}) => {
      const pairs = Object.entries(args).flatMap(([key, value]) => ["--tool-arg", `${key}=${value}`]);
      const { stdout } = await runInspector(fixture, "--method", "tools/call", "--tool-name", name, ...pairs);
      const { structuredContent, content, isError = false } = JSON.parse(stdout);
      return { ...structuredContent, isError, text: content[0].text };
    });
  });
});
