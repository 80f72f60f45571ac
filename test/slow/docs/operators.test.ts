import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { afterAll, beforeAll, expect, it } from "vitest";
import { cliPath, createTempDirectory, startIsto } from "../../support/cli.ts";
import { readCodeBlocks } from "../../support/code-blocks.ts";
import { describeWith, findProgram } from "../../support/prerequisites.ts";
import { startTestNetwork } from "../../support/test-network.ts";

describeWith({ bash: findProgram("bash") }, "the commands on the operators' pages", () => {
  let testNetwork;
  beforeAll(async () => {
    testNetwork = await startTestNetwork();
    const holder = testNetwork.addHolder("www.autopriklad.example", {
      terms: "https://registry.example/registry/terms",
    });
    testNetwork.addSite("registry.example", (_, response) =>
      response.end(JSON.stringify({ entries: [holder.buildEntry()] })),
    );
  });
  afterAll(() => testNetwork.close());

  /** Starts the server with the page's first shell block, and runs the other blocks while it is up. */
  async function runPageCommands(page) {
    const [serveCommand, ...commands] = readCodeBlocks(page, "sh");
    const cwd = createTempDirectory();
    const env = {
      ...testNetwork.env,
      ISTO_OUTBOUND_PROXY: testNetwork.proxyUrl,
      ISTO_PORT: "0",
      ISTO_MCP_REGISTRY: "off",
    };
    const args = serveCommand.match(/"[^"]*"|\S+/g).map((arg) => arg.replaceAll('"', ""));
    const server = startIsto(args.slice(1), { cwd, env });
    await Promise.all([server.waitForOutput(/"listening"/), server.waitForOutput(/the first list is published/)]);
    const script = `isto() { "${process.execPath}" "${cliPath}" "$@"; }\n${commands.join("")}`;
    const execution = promisify(execFile)("bash", ["-ec", script], { cwd, env: { ...process.env, ...env } });
    return (await execution.finally(() => server.stop())).stdout;
  }

  it("run a mirror, pin it and audit its upstream", async () => {
    expect(await runPageCommands("docs/mirror.md")).toMatch(
      /^https:\/\/mirror\.example\/registry\.json#key=.*1 of 1 hosts confirmed/s,
    );
  });

  it("import hosts, moderate them and restore a backup", async () => {
    expect(await runPageCommands("docs/operating.md")).toMatch(/^listed: 1\n.*reason: false offers.*Restored/s);
  });
});
