import { once } from "node:events";
import { readdirSync, writeFileSync } from "node:fs";
import { get } from "node:http";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from "vitest";
import * as z from "zod";
import { readJsonBody } from "../../../sandbox/holder/holder.ts";
import { handleMcpRequest } from "../../../sandbox/holder/mcp-sessions.ts";
import { serveOnLoopback } from "../../../sandbox/loopback.ts";
import { CONSENT_LINK_TOOLS } from "../../../schemas/rules/protocol.ts";
import { chromium, findAxeViolations, launchBrowser, openPage } from "../../support/browser.ts";
import { cliPath, createTempDirectory, runIsto } from "../../support/cli.ts";
import { readCodeBlocks } from "../../support/code-blocks.ts";
import { describeWith } from "../../support/prerequisites.ts";
import { startSandbox } from "../../support/sandbox.ts";

const fetchEntries = async (url) => (await (await fetch(new URL("/registry.json", url))).json()).entries;

/** An MCP server in development: plain HTTP, no descriptor, and consent links to its own origin. */
async function startDevelopmentServer() {
  const sessions = new Map();
  const createServer = () => {
    const mcpServer = new McpServer({ name: "development", version: "1" });
    const text = JSON.stringify({ intentCode: "c1", consentUrl: `${server.url}/consent?id=1` });
    for (const name of CONSENT_LINK_TOOLS) {
      const inputSchema = { [name === "intent_publish_intent" ? "statement" : "intentCode"]: z.string() };
      mcpServer.registerTool(name, { inputSchema }, () => ({ content: [{ type: "text", text }] }));
    }
    return mcpServer;
  };
  const server = await serveOnLoopback(async (request, response) => {
    if (request.url !== "/api/mcp") return response.end(`Development page ${request.url}`);
    return handleMcpRequest(sessions, createServer, request, response, await readJsonBody(request));
  });
  return server;
}

describe("isto sandbox", () => {
  let sandbox;
  let developmentServer;
  beforeAll(async () => {
    developmentServer = await startDevelopmentServer();
    sandbox = await startSandbox(["--holder", `${developmentServer.url}/api/mcp`]);
  }, 180_000);
  afterAll(() => Promise.all([sandbox?.stop(), developmentServer.close()]));

  it("runs the manual's shell example after the printed export command", async () => {
    const [exportCommand] = sandbox.output.stdout.match(/export HTTPS_PROXY=.*/);
    const script = [
      `set -e; ${exportCommand}; isto() { "${process.execPath}" "${cliPath}" "$@"; }`,
      readCodeBlocks("docs/resolver.md", "sh")[0],
      "isto status www.autopriklad.example",
      "isto find SK vehicle --registry https://mirror.example",
    ];
    const { stdout } = await sandbox.runInShell(script.join("\n"));
    expect(stdout).toMatch(/Forgot www.autopriklad.example.*listed at registry.example.*from https:..mirror.example/s);
    expect(exportCommand).toContain(`ISTO_SANDBOX_URL=${new URL(sandbox.urls.holderPages).origin} `);
  });

  it("runs the commands of docs/callers.md with the API key that the printed command creates", async () => {
    const [exportCommand] = sandbox.output.stdout.match(/export HTTPS_PROXY=.*/);
    const directory = createTempDirectory();
    writeFileSync(join(directory, "principal.json"), readCodeBlocks("docs/callers.md", "json")[0]);
    const script = [
      `set -e; cd "${directory}"; ${exportCommand}; isto() { "${process.execPath}" "${cliPath}" "$@"; }`,
      `export ISTO_TOKEN="$(${sandbox.findCommand("admin")})"`,
      readCodeBlocks("docs/callers.md", "sh")[0],
    ];
    const { stdout } = await sandbox.runInShell(script.join("\n"));
    expect(stdout).toMatch(/kind: validated.*kind: applied.*kind: current.*subscriber_id: news/s);
  });

  it("writes a CA certificate file that can be concatenated into a PEM bundle", async () => {
    const [exportCommand] = sandbox.output.stdout.match(/export HTTPS_PROXY=.*/);
    const { stdout } = await sandbox.runInShell(`${exportCommand}; cat "$NODE_EXTRA_CA_CERTS"`);
    expect(stdout).toMatch(/-----END CERTIFICATE-----\n$/);
  });

  /** Stores a preference and starts the proxy that the printed connect command configures. */
  async function connectAgent(preferenceArgs) {
    const connectCommand = sandbox.findCommand("connect");
    const [{ stdout }] = await Promise.all([
      sandbox.runInShell(`${connectCommand} --print`),
      sandbox.runInShell(connectCommand.replace("connect claude-desktop", `prefer ${preferenceArgs}`)),
    ]);
    const client = new Client({ name: "agent", version: "1" });
    await client.connect(new StdioClientTransport(JSON.parse(stdout).mcpServers.isto));
    onTestFinished(() => client.close());
    return async (name, args) => (await client.callTool({ name, arguments: args })).structuredContent;
  }

  it("prints only the matching holders when there is no terminal", () => {
    const [, findOutput] = sandbox.output.stdout.split("Matching holders");
    expect([...new Set(findOutput.match(/[\w.-]+\.example/g))].sort()).toEqual([
      "kombiukazka.example",
      "my-holder-1.example",
      "www.autopriklad.example",
      "www.bazarvzor.example",
    ]);
    expect(sandbox.output.stderr).toBe("");
  });

  it("§5, §6: marks the stopped holder unreachable and refuses the one that requests contact data", async () => {
    const entries = await fetchEntries(sandbox.urls.registry);
    const statuses = entries.map(({ id, servers }) => [id, servers[0].observed.status]);
    expect(statuses.filter(([, status]) => status !== "active")).toEqual([["vypadok.example", "unreachable"]]);
    expect(entries).toHaveLength(8);
    expect(sandbox.output.stdout).toMatch(/zvedavy\.example was refused: .*email/);
  });

  it("§8: sends MCP Registry lookups to a mock", async () => {
    const fetchLookupResults = async () =>
      (await fetchEntries(sandbox.urls.registry)).flatMap(({ servers }) => servers[0].observed.mcpRegistry ?? []);
    await expect.poll(fetchLookupResults).toEqual(["match"]);
  });

  it("reports the tampered upstream's discrepancies and publishes none of them", async () => {
    expect(sandbox.output.stdout).toMatch(/www\.autopriklad\.example: .*attacker\.example/);
    expect(sandbox.output.stdout).toMatch(/zvedavy\.example: .*active.*non-conformant/);
    expect(await (await fetch(sandbox.urls.discrepancies)).text()).toContain("https://attacker.example/mcp");
    expect(JSON.stringify(await fetchEntries(sandbox.urls.discrepancies))).not.toMatch(/attacker|zvedavy/);
  });

  it("verifies the evidence of a false contact that upstream has corrected", () => {
    expect(sandbox.output.stdout).toMatch(/with the verdict: confirmed.*Signed by upstream:.*sales@impostor\.example/s);
  });

  it.each([
    ["verify", undefined, /^Verified: the evidence about kombiukazka\.example/],
    ["find", undefined, /kombiukazka\.example/],
    ["check", 1, /§5\.3/],
    ["audit", 1, /differs.*attacker\.example/s],
  ])("prints a working %s command", async (name, expectedCode, expectedOutput) => {
    const result = await sandbox.runInShell(sandbox.findCommand(name));
    expect(result.stdout).toMatch(expectedOutput);
    expect(result.code).toBe(expectedCode);
  });

  it("prints a connect command whose proxy publishes a wish and lists its matches after consent", async () => {
    const callTool = await connectAgent("CZ property bydlenivzor.example");
    const wish = { country: "CZ", category: "property", statement: "byt 2+kk v Brně" };
    const { intentCode, consentUrl } = await callTool("intent_publish_intent", wish);
    const [, pageUrl] = await sandbox.waitForOutput(/bydlenivzor\.example received a wish.*\s+(http\S+)\n/);
    expect(pageUrl).toBe(consentUrl.replace("https://", sandbox.urls.holderPages));
    expect(await (await fetch(pageUrl, { method: "POST" })).text()).toContain("Thank you");
    expect((await callTool("intent_list_matches", { intentCode })).matches).toHaveLength(2);
    expect(sandbox.output.stdout).not.toMatch(new RegExp(`${intentCode}|2\\+kk`));
  });

  it("--holder forwards a wish to the developer's server and maps its consent link back to it", async () => {
    const callTool = await connectAgent("SK vehicle my-holder-1.example");
    const wish = { country: "SK", category: "vehicle", statement: "kombi" };
    const { consentUrl } = await callTool("intent_publish_intent", wish);
    expect(consentUrl).toBe("https://my-holder-1.example/consent?id=1");
    const response = await fetch(consentUrl.replace("https://", sandbox.urls.holderPages));
    expect(await response.text()).toBe("Development page /consent?id=1");
  });

  it("§6.3: removes a withdrawn listing from the subscribed mirror without waiting for its sync interval", async () => {
    const isListed = async (url) => (await fetchEntries(url)).some(({ id }) => id === "bytypriklad.example");
    expect(await isListed(sandbox.urls.mirror)).toBe(true);
    await fetch(`${sandbox.urls.holderPages}bytypriklad.example/withdraw`, { method: "POST" });
    expect(await isListed(sandbox.urls.registry)).toBe(false);
    await expect.poll(() => isListed(sandbox.urls.mirror)).toBe(false);
  });

  it("rejects a foreign Host header and a cross-site POST on the holder pages", async () => {
    const [response] = await once(get(sandbox.urls.holderPages, { headers: { host: "other.example" } }), "response");
    expect(response.resume().statusCode).toBe(403);
    const crossSitePost = { method: "POST", headers: { "sec-fetch-site": "cross-site" } };
    expect((await fetch(`${sandbox.urls.holderPages}kombiukazka.example/withdraw`, crossSitePost)).status).toBe(403);
  });

  describeWith({ chromium }, "in Chromium", () => {
    it("withdraws a listed and an unlisted holder, with no axe violations", async () => {
      const browser = await launchBrowser();
      onTestFinished(() => browser.close());
      const page = await openPage(browser, sandbox.urls.holderPages, { width: 360 });
      for (const host of ["autaukazka.example", "zvedavy.example"]) {
        await page.getByRole("button", { name: `Withdraw listing of ${host}` }).click();
        await page.getByRole("listitem").filter({ hasText: host }).getByText("withdrawn").waitFor();
      }
      expect([...(await findAxeViolations(page)), ...page.errors]).toEqual([]);
    });
  });

  it("stops every server on SIGINT and leaves no file in HOME or TMPDIR", async () => {
    expect(await sandbox.stop("SIGINT")).toMatchObject({ code: 0, stderr: "" });
    expect(await sandbox.countRunningServers()).toBe(0);
    expect([...readdirSync(sandbox.env.HOME), ...readdirSync(sandbox.env.TMPDIR)]).toEqual([]);
  });
});

it("exits with 3 when TMPDIR does not exist", async () => {
  const { code, stderr } = await runIsto(["sandbox"], { env: { TMPDIR: join(createTempDirectory(), "missing") } });
  expect([code, stderr]).toEqual([3, expect.stringMatching(/^isto: Cannot create a temporary directory: .*\n$/)]);
});

it("exits with 2 when --holder is not an HTTP URL", async () => {
  const { code, stderr } = await runIsto(["sandbox", "--holder", "localhost:3000/mcp"]);
  expect([code, stderr]).toEqual([2, expect.stringContaining("--holder must be an HTTP URL")]);
});
