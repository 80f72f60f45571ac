import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { afterAll, expect, it, onTestFinished } from "vitest";
import { parseDescriptor } from "../../../../discovery/descriptor/parse-descriptor.ts";
import { SUBMIT_PATH } from "../../../../schemas/rules/protocol.ts";
import { cliPath, createTempDirectory } from "../../../support/cli.ts";
import { readCodeBlocks } from "../../../support/code-blocks.ts";
import { findFreePort } from "../../../support/free-port.ts";
import { describeWith, findProgram, repositoryRoot } from "../../../support/prerequisites.ts";
import { sendJson } from "../../../support/scripted-holder.ts";
import { startTestNetwork } from "../../../support/test-network.ts";

const PAGE = "docs/getting-listed.md";
const EXAMPLE_SERVER = join(repositoryRoot, "examples/minimal-holder/server.js");
const testNetwork = await startTestNetwork();
afterAll(testNetwork.close);
const holder = testNetwork.addHolder("www.autopriklad.example");
const cwd = createTempDirectory();

async function runScript(blocks, env) {
  const script = [`isto() { "${process.execPath}" "${cliPath}" "$@"; }`, ...blocks].join("\n");
  const options = { cwd, env: { ...process.env, ...testNetwork.env, ...env } };
  return (await promisify(execFile)("bash", ["-ec", script], options)).stdout;
}

async function startExampleServer() {
  const child = spawn(process.execPath, [EXAMPLE_SERVER], { env: { ...process.env, PORT: "0" } });
  onTestFinished(() => void child.kill());
  const [output] = await once(child.stdout, "data");
  return String(output).match(/http:\S+/)[0];
}

describeWith({ bash: findProgram("bash"), curl: findProgram("curl") }, PAGE, () => {
  it("takes a holder from the example server to a listing, and its CI script passes", async () => {
    const submissions = [];
    const registry = await testNetwork.serveHttp(({ method, url }, response) => {
      if (url === SUBMIT_PATH) submissions.push(method);
      const hostStatus = {
        host: holder.host,
        state: "listed",
        servers: [{ url: holder.url, status: "active" }],
        problems: [],
        warnings: [],
      };
      sendJson(response, url === SUBMIT_PATH ? { listed: true, entry: holder.buildEntry() } : hostStatus);
    });
    const serverUrl = await startExampleServer();
    const insertServerUrl = (block) => block.replaceAll("http://localhost:3000/mcp", serverUrl);

    const stdout = await runScript(readCodeBlocks(PAGE, "sh").map(insertServerUrl), { ISTO_REGISTRY: registry });
    expect(stdout).toContain(insertServerUrl(readCodeBlocks(PAGE, "text")[0]));
    expect(stdout).toMatch(/can be listed\..*can be listed\..*is listed at.*is listed at/s);
    expect(submissions).toEqual(["POST"]);
    const [descriptor, withdrawal] = readCodeBlocks(PAGE, "json");
    expect(JSON.parse(readFileSync(join(cwd, "isto-intents.json"), "utf8"))).toEqual(JSON.parse(descriptor));
    expect(parseDescriptor(Buffer.from(withdrawal), holder.host).kind).toBe("withdrawn");

    symlinkSync(EXAMPLE_SERVER, join(cwd, "server.js"));
    const ciOutput = await runScript(readCodeBlocks(PAGE, "bash"), { PORT: await findFreePort() });
    expect(ciOutput).toMatch(/exercise of \S+ passed.*can be listed/s);
  });
});
