import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, it, onTestFinished } from "vitest";
import { createTempDirectory, runIsto, startIsto } from "../../../support/cli.ts";
import { findFreePort } from "../../../support/free-port.ts";
import { describeWith } from "../../../support/prerequisites.ts";
import { startRegistryServer } from "../../../support/registry-server.ts";
import { buildDescriptor, buildServer, sendJson } from "../../../support/scripted-holder.ts";
import { CTRL_C, ENTER, python3, runInTerminal } from "../../../support/terminal.ts";
import { startTestNetwork, TERMS } from "../../../support/test-network.ts";

const testNetwork = await startTestNetwork();
afterAll(testNetwork.close);
const holder = testNetwork.addHolder("www.autopriklad.example");
const runCommand = (args, cwd = createTempDirectory()) => runIsto(args, { env: testNetwork.env, cwd });
const INIT_ARGS =
  `--host ${holder.host} --operator Auto --contact info@a.example --country sk --category vehicle --language sk`.split(
    " ",
  );

describe("isto init", () => {
  it("§7.5, §8.2: prints the instruction line and the _meta", async () => {
    const { stdout } = await runCommand(["init", ...INIT_ARGS]);
    expect(stdout).toMatch(/^For countries or categories .* https:\/\/istointents.org\/registry.json$/m);
    expect(JSON.parse(stdout.match(/^"_meta": (.*?^})/ms)[1])).toEqual({
      "io.modelcontextprotocol.registry/publisher-provided": {
        "org.istointents": {
          descriptor: `https://${holder.host}/.well-known/isto-intents.json`,
          registry: "https://istointents.org/registry.json",
        },
      },
    });
  });

  it("replaces a file only with --force", async () => {
    const path = join(createTempDirectory(), "existing.json");
    writeFileSync(path, "existing");
    expect(await runCommand(["init", ...INIT_ARGS, "--out", path])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("--force"),
    });
    expect(readFileSync(path, "utf8")).toBe("existing");
    await runCommand(["init", ...INIT_ARGS, "--out", path, "--force"]);
    expect(readFileSync(path, "utf8")).toContain('"SK"');
  });

  it.each([
    [INIT_ARGS.slice(0, 4), "Specify --contact, --country, --category, --language"],
    [[...INIT_ARGS, "--country", "UK"], 'Write "GB"'],
    [[...INIT_ARGS, "--url", "https://other.example/mcp"], "§2.2"],
  ])("writes nothing for invalid options, and reports the reason (%#)", async (flags, reason) => {
    const cwd = createTempDirectory();
    expect(await runCommand(["init", ...flags], cwd)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(reason),
    });
    expect(readdirSync(cwd)).toEqual([]);
  });
});

describeWith({ python3 }, "isto init in a terminal", () => {
  it("prompts for each value, and again after a typo", async () => {
    const out = join(createTempDirectory(), "prompted.json");
    const terminal = runInTerminal(["init", "--out", out], {});
    await terminal.pressAfterPrompt("Which host", "https://WWW.Autopriklad.example/", ENTER);
    await terminal.pressAfterPrompt("Who runs", "Auto Príklad", ENTER);
    await terminal.pressAfterPrompt("A role address", "info@autopriklad.example", ENTER);
    await terminal.pressAfterPrompt("Where is the MCP server?", ENTER);
    await terminal.pressAfterPrompt("Which countries", "sk, UK", ENTER);
    await terminal.pressAfterPrompt('Write "GB"', "\u007f\u007f", "cz", ENTER);
    await terminal.pressAfterPrompt("Which categories", "Vehicle", ENTER);
    await terminal.pressAfterPrompt("In which languages", "sk cs", ENTER);
    expect(await terminal.waitForExitCode()).toBe(0);
    expect(JSON.parse(readFileSync(out, "utf8"))).toMatchObject({
      operator: { name: "Auto Príklad" },
      servers: [buildServer(holder.host, { countries: ["SK", "CZ"], languages: ["sk", "cs"] })],
    });
  });

  it("writes nothing when it is cancelled", async () => {
    const directory = createTempDirectory();
    const terminal = runInTerminal(["init", "--out", join(directory, "prompted.json")], {});
    await terminal.pressAfterPrompt("Which host", CTRL_C);
    expect([await terminal.waitForExitCode(), readdirSync(directory)]).toEqual([1, []]);
  });
});

describe("isto check", () => {
  async function checkFile(descriptor, ...flags) {
    const path = join(createTempDirectory(), "descriptor.json");
    writeFileSync(path, JSON.stringify(descriptor));
    const { code, stdout } = await runCommand(["check", path, "--json", "--terms", TERMS, ...flags]);
    return { code, ...JSON.parse(stdout) };
  }

  it("takes a pasted URL, and only warns about the terms", async () => {
    const { code, stdout } = await runCommand([
      "check",
      `${holder.host.toUpperCase()}/.well-known/isto-intents.json`,
      "--json",
    ]);
    expect({ code, ...JSON.parse(stdout) }).toEqual({
      code: 0,
      host: holder.host,
      listable: true,
      problems: [],
      warnings: [expect.objectContaining({ code: "terms" })],
      servers: [{ url: holder.url, status: "active" }],
    });
  });

  it("gives a problem with its section and fix, and exits 1", async () => {
    testNetwork.addSite("empty.example", (_, response) => response.writeHead(404).end());
    const { code, stdout } = await runCommand(["check", "empty.example"]);
    expect([code, stdout]).toEqual([
      1,
      expect.stringMatching(/\(§5\)\n.*404.*\n +Fix: Publish.*\nempty.example can't be listed/),
    ]);
  });

  it("checks a file's servers, and reports one that fails while another passes", async () => {
    const servers = [buildServer(holder.host), buildServer("down.autopriklad.example")];
    expect(await checkFile(buildDescriptor(holder.host, servers), "--host", holder.host)).toMatchObject({
      code: 0,
      problems: [{ code: "connection", pointer: "/servers/1" }],
      servers: [{ status: "active" }, { status: "unreachable" }],
    });
  });

  it("--strict exits 1 for a warning or a failing server, and 0 for neither", async () => {
    const getStrictExitCode = async (...servers) =>
      (await checkFile(buildDescriptor(holder.host, servers), "--host", holder.host, "--strict")).code;
    expect(await getStrictExitCode(buildServer(holder.host))).toBe(0);
    expect(await getStrictExitCode(buildServer(holder.host, { countries: ["UK"] }))).toBe(1);
    expect(await getStrictExitCode(buildServer(holder.host), buildServer("down.autopriklad.example"))).toBe(1);
  });

  it("§8.2: warns about an MCP Registry entry without _meta", async () => {
    const mcpRegistry = await testNetwork.serveHttp((_, response) =>
      sendJson(response, { server: { remotes: [{ url: holder.url }] } }),
    );
    const descriptor = buildDescriptor(holder.host, [
      buildServer(holder.host, { mcpRegistryName: "example.autopriklad/intents" }),
    ]);
    expect(await checkFile(descriptor, "--host", holder.host, "--mcp-registry", mcpRegistry)).toMatchObject({
      code: 0,
      warnings: [{ code: "mcp-registry-meta", serverUrl: holder.url }],
    });
  });

  it.each([
    ["SIGINT", "SIGINT"],
    ["SIGHUP", "SIGTERM"],
  ])(
    "--exercise withdraws its test wish after %s during the publish and %s during the withdrawal",
    async (firstSignal, secondSignal) => {
      const slowHolder = testNetwork.addHolder("www.slow.example");
      const command = startIsto(["check", slowHolder.host, "--exercise"], { env: testNetwork.env });
      slowHolder.intercept = async ({ message }, _response, respond) => {
        if (message?.params?.name === "intent_publish_intent") {
          command.child.kill(firstSignal);
          await command.waitForOutput(/Withdrawing/);
        }
        if (message?.params?.name === "intent_withdraw_intent") {
          command.child.kill(secondSignal);
          await command.waitForOutput(/Withdrawing.*Withdrawing/s);
        }
        return respond();
      };
      expect((await command.completion).code).toBe(3);
      expect([...slowHolder.intents.values()]).toMatchObject([{ status: "withdrawn" }]);
    },
  );

  it("--url advises starting a server that refuses the connection", async () => {
    const { code, stdout } = await runIsto(["check", "--url", `http://127.0.0.1:${await findFreePort()}/mcp`]);
    expect(code).toBe(1);
    expect(stdout).toContain("Fix: Start the server");
  });

  it("§2.2: validates a file against --host, and warns without it", async () => {
    const descriptor = buildDescriptor("down.example");
    expect(await checkFile(descriptor, "--host", holder.host)).toMatchObject({
      code: 1,
      problems: [{ code: "out-of-scope" }],
    });
    expect(await checkFile(descriptor, "--offline")).toMatchObject({
      code: 0,
      host: null,
      warnings: [{ code: "host-unknown" }],
      servers: [{ status: "unchecked" }],
    });
  });

  it.each([
    ["descriptor.json", "no such file"],
    ["./", "can't be read"],
    ["127.0.0.1", "not an IP address"],
    ["localhost:3000/mcp", "isto check --url http://localhost:3000/mcp"],
    ["http://localhost:3000/mcp", "isto check --url http://localhost:3000/mcp"],
  ])("%s is invalid input", async (target, reason) => {
    expect(await runCommand(["check", target])).toMatchObject({ code: 2, stderr: expect.stringContaining(reason) });
  });
});

describe("§4.2: isto submit", () => {
  it("gets a host listed by a real registry, where isto find and isto status see it, and reports another host's problems", async () => {
    const registryServer = await startRegistryServer(testNetwork);
    onTestFinished(() => registryServer.stop());
    const registryArgs = ["--registry", registryServer.url];
    expect(await runCommand(["submit", `https://${holder.host}/`, ...registryArgs])).toMatchObject({
      code: 0,
      stdout: expect.stringMatching(/^active/),
    });
    expect((await runCommand(["find", "sk", "vehicle", ...registryArgs])).stdout).toContain(holder.url);
    expect(await runCommand(["status", holder.host, ...registryArgs])).toMatchObject({
      code: 0,
      stdout: expect.stringContaining("is listed at"),
    });
    const rejectedResult = await runCommand(["submit", "down.example", ...registryArgs]);
    expect([rejectedResult.code, rejectedResult.stdout]).toEqual([1, expect.stringContaining("Fix:")]);
    expect((await runCommand(["submit", "down.example", ...registryArgs])).code).toBe(3);
  });
});
