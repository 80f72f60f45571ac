import { generateKeyPairSync } from "node:crypto";
import { json } from "node:stream/consumers";
import { afterAll, describe, expect, it, vi } from "vitest";
import { addHolderCommands } from "../../../../cli/holder/commands.ts";
import { IstoCommand, runProgram } from "../../../../cli/program.ts";
import { createProblem } from "../../../../schemas/rules/problems.ts";
import { sendJson } from "../../../support/scripted-holder.ts";
import { startTestNetwork } from "../../../support/test-network.ts";

const testNetwork = await startTestNetwork();
afterAll(testNetwork.close);
const holder = testNetwork.addHolder("www.autopriklad.example");
// Each call of runProgram adds an error listener.
process.stdout.setMaxListeners(0);

/** Runs a holder command in this process, and resolves to `[exitCode, output]`. */
async function runCommand(...args) {
  let output = "";
  vi.spyOn(console, "log").mockImplementation((line) => (output += `${line}\n`));
  vi.spyOn(process.stderr, "write").mockImplementation((text) => (output += text));
  const program = new IstoCommand("isto").exitOverride();
  addHolderCommands(program);
  await runProgram(program, args);
  vi.restoreAllMocks();
  const exitCode = process.exitCode ?? 0;
  process.exitCode = undefined;
  return [exitCode, output];
}

describe("§4.2: isto submit", () => {
  const formatRejection = (problem) => JSON.stringify({ listed: false, problems: [problem] });

  it.each([
    [
      422,
      formatRejection(createProblem("terms", { message: "\u001b[2Jwrong terms" })),
      1,
      /terms \(§4.1\)\n +\[2Jwrong terms\n +Fix:/,
    ],
    [429, formatRejection(createProblem("host-rate")), 3, /again in 7 minutes/],
    [200, '{"listed":true,"shape":"unknown"}', 0, /"shape":"unknown"/],
    [200, "<p>\u001b[2J\u202eWelcome</p>", 3, /<p>\[2JWelcome<\/p>\n.*did not report whether/],
    [502, "Bad gateway", 3, /status 502/],
  ])(
    "prints a %i response as sanitized text, with its exit code (%#)",
    async (status, body, exitCode, expectedOutput) => {
      const requests = [];
      const registry = await testNetwork.serveHttp(async (request, response) => {
        requests.push([request.method, request.url, await json(request)]);
        response.writeHead(status, { "retry-after": 400 }).end(body);
      });
      const result = await runCommand("submit", holder.host, "--registry", `${registry}/registry.json`);
      expect(result).toEqual([exitCode, expect.stringMatching(expectedOutput)]);
      expect(requests).toEqual([["POST", "/registry/v0/submit", { host: holder.host }]]);
    },
  );
});

describe("isto status", () => {
  const EMPTY_STATUS = { host: holder.host, servers: [], problems: [], warnings: [] };

  it.each([
    [
      { state: "removed", since: "2027-01-02T03:04:05Z", removalClass: "terms", reason: "\u001b[2JSpam" },
      /is removed from .* since 2027-01-02T03:04:05Z.\nReason: \[2JSpam\nRemoval class: terms/,
    ],
    [{ state: "withdrawn" }, /is withdrawn from/],
    [{ state: "failing", problems: [createProblem("tls")] }, /is failing.*\nProblem tls/],
    [{ state: "listed", servers: [{ url: holder.url, status: "deprecated" }] }, /No server is active/],
  ])("exits 1 with the reason for the state $state", async (fields, expectedOutput) => {
    const registry = await testNetwork.serveHttp((_, response) => sendJson(response, { ...EMPTY_STATUS, ...fields }));
    expect(await runCommand("status", holder.host, "--registry", registry)).toEqual([
      1,
      expect.stringMatching(expectedOutput),
    ]);
  });

  it("reads registry.json from a registry without the status endpoint", async () => {
    const { url } = await testNetwork.startMockRegistry(() => [holder.buildEntry()]);
    expect(await runCommand("status", holder.host, "--registry", url)).toEqual([
      0,
      expect.stringContaining("is listed"),
    ]);
    const [exitCode, output] = await runCommand("status", "absent.example", "--registry", url, "--json");
    expect([exitCode, JSON.parse(output).state]).toEqual([1, "unknown"]);
  });

  it.each([
    ["a.example", "www.a.example"],
    ["www.a.example", "a.example"],
  ])("suggests for %s the listed host %s", async (input, listedHost) => {
    const registry = await testNetwork.serveHttp(({ url }, response) => {
      const host = url.split("/").at(-1);
      sendJson(response, { ...EMPTY_STATUS, host, state: host === listedHost ? "listed" : "unknown" });
    });
    const runStatus = (...args) => runCommand("status", ...args, "--registry", registry);
    expect(await runStatus(input)).toEqual([1, expect.stringContaining(`Did you mean ${listedHost}?`)]);
    expect(JSON.parse((await runStatus(input, "--json"))[1]).suggestedHost).toBe(listedHost);
    expect((await runStatus("b.example"))[1]).not.toContain("Did you mean");
  });

  it("suggests the www host from registry.json, which it downloads once", async () => {
    const { url, requests } = await testNetwork.startMockRegistry(() => [holder.buildEntry()]);
    expect((await runCommand("status", "autopriklad.example", "--registry", url))[1]).toContain(`mean ${holder.host}?`);
    expect(requests.filter(({ path }) => path === "/registry.json")).toHaveLength(1);
  });

  it("does not report a host as listed if the pinned key has not signed the list", async () => {
    const hostStatus = { ...EMPTY_STATUS, state: "listed", servers: [{ url: holder.url, status: "active" }] };
    const registry = await testNetwork.serveHttp((_, response) => sendJson(response, hostStatus));
    const { x: key } = generateKeyPairSync("ed25519").publicKey.export({ format: "jwk" });
    expect((await runCommand("status", holder.host, "--registry", registry))[0]).toBe(0);
    expect(await runCommand("status", holder.host, "--registry", `${registry}#key=${key}`)).toEqual([
      3,
      expect.stringMatching(/signature/),
    ]);
  });

  it("exits 3 if the registry fails", async () => {
    const registry = await testNetwork.serveHttp((_, response) => response.writeHead(502).end());
    expect(await runCommand("status", holder.host, "--registry", registry)).toEqual([
      3,
      expect.stringContaining("502"),
    ]);
  });
});

it("isto check rejects a --host that differs from the checked host", async () => {
  expect(await runCommand("check", holder.host, "--host", "b.example")).toEqual([
    2,
    expect.stringContaining("--host b.example applies to"),
  ]);
});
