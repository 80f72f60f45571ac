import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, it } from "vitest";
import { createTempDirectory, runIsto } from "../../../support/cli.ts";
import { readCodeBlocks } from "../../../support/code-blocks.ts";
import { startAdcpRegistry } from "../../../support/mirror/adcp/adcp-registry.ts";
import { addCaller } from "../../../support/mirror/adcp/caller-client.ts";
import {
  createMcpResponder,
  serveAgent,
  serveDocuments,
  serveIssuer,
} from "../../../support/mirror/adcp/mock-agents.ts";
import { startTestNetwork } from "../../../support/test-network.ts";

const testNetwork = await startTestNetwork();
const issuer = serveIssuer(testNetwork, "id.example", "registry");
const registry = await startAdcpRegistry(testNetwork, ["--oauth-issuer", issuer.url, "--oauth-audience", "registry"]);
afterAll(() => registry.stop().then(testNetwork.close));

const cwd = createTempDirectory();
const [example] = readCodeBlocks("docs/callers.md", "json");
const runPrincipal = (args, env = {}) =>
  runIsto(["principal", ...args], { cwd, env: { ...testNetwork.env, ISTO_AGENT: registry.url, ...env } });
const createCallerEnv = async (name) => ({ ISTO_TOKEN: (await addCaller(registry, name)).token });
const getResult = async (args, env) => JSON.parse((await runPrincipal([...args, "--json"], env)).stdout);
function writeInputFile(name, content) {
  writeFileSync(join(cwd, name), content);
  return name;
}
const file = writeInputFile("principal.json", example);

describe("isto principal", () => {
  it("runs the commands of docs/callers.md", async () => {
    const env = await createCallerEnv("docs");
    const outputs = [];
    for (const line of readCodeBlocks("docs/callers.md", "sh")[0].trim().split("\n")) {
      outputs.push((await runPrincipal(line.split(" ").slice(2), env)).stdout);
    }
    expect(outputs).toEqual([
      expect.stringContaining("action: would_update"),
      expect.stringContaining("action: updated"),
      expect.stringMatching(/url: https:\/\/hooks.example\/adcp.*last_success_at/s),
    ]);
  });

  it("credential_rotation: a new key reads what the old key applied, and the old key is rejected", async () => {
    const oldEnv = await createCallerEnv("rotated");
    const { principal_id, configuration } = await getResult(["apply", file], oldEnv);
    const token = (await runIsto(["admin", "rotate-caller", "rotated", "--data", registry.dataDirectory])).stdout;
    expect(await getResult(["show", "--token", token])).toMatchObject({ kind: "current", principal_id, configuration });
    expect(await runPrincipal(["show"], oldEnv)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("HTTP 401"),
    });
  });

  it("signed_agent_identity: signs with a key file, as a different principal than an OAuth user", async () => {
    const { url, key } = serveAgent(testNetwork, "buyer.example");
    await registry.runAdmin("admit-agent", url);
    const keyFile = writeInputFile(
      "key.json",
      JSON.stringify({ ...key.privateKey.export({ format: "jwk" }), kid: key.id }),
    );
    const agent = await getResult(["apply", file, "--signing-key", keyFile]);
    const user = await getResult(["apply", file, "--token", await issuer.signToken()]);
    expect([agent.principal_kind, user.principal_kind]).toEqual(["buyer_agent", "operator"]);
    expect(agent.principal_id).not.toBe(user.principal_id);
  });

  it("applies a complete UTF-16 request with a new idempotency key each time, and reports a conflict", async () => {
    const env = await createCallerEnv("whole");
    const request = { idempotency_key: "a-key-kept-in-the-file", configuration: JSON.parse(example) };
    const requestFile = writeInputFile("whole.json", Buffer.from(`\ufeff${JSON.stringify(request)}\r\n`, "utf16le"));
    expect((await getResult(["apply", requestFile], env)).action).toBe("updated");
    expect((await getResult(["apply", requestFile], env)).action).toBe("unchanged");
    const staleVersionFile = writeInputFile(
      "fenced.json",
      JSON.stringify({ ...request, expected_configuration_version: "stale" }),
    );
    expect(await runPrincipal(["apply", staleVersionFile], env)).toMatchObject({
      code: 1,
      stderr: expect.stringContaining("CONFLICT"),
    });
  });

  it("exits 2 for invalid input", async () => {
    expect(await runPrincipal(["show"])).toMatchObject({ code: 2, stderr: expect.stringContaining("--token") });
    expect(await runPrincipal(["show", "--token", "t", "--agent", "http://agent.example/mcp"])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("use HTTPS"),
    });
  });

  it("strips terminal escape sequences from another agent's output", async () => {
    const text = "\u001b[2Jhello";
    const replies = {
      get_principal: { structuredContent: { result: { kind: "current", [text]: text } } },
      sync_principal: { isError: true, content: [{ type: "text", text }] },
    };
    serveDocuments(testNetwork, "seller.example", { "/mcp": createMcpResponder((name) => replies[name]) });
    const env = { ISTO_AGENT: "seller.example/mcp", ISTO_TOKEN: "t" };
    const output = (await runPrincipal(["show"], env)).stdout + (await runPrincipal(["apply", file], env)).stderr;
    expect(output.match(/hello/g)).toHaveLength(3);
    expect(output).not.toContain("\u001b");
  });
});
