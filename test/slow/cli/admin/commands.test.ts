import { cpSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, it, onTestFinished } from "vitest";
import { createTempDirectory, runIsto } from "../../../support/cli.ts";
import { startRegistryApp } from "../../../support/registry-server.ts";
import { startTestNetwork } from "../../../support/test-network.ts";

const testNetwork = await startTestNetwork();
const registry = await startRegistryApp(testNetwork);
afterAll(() => Promise.all([registry.stop(), testNetwork.close()]));

const submitHolder = (host) => registry.submit(testNetwork.addHolder(host).host);
const runAdmin = ({ dataDirectory }, ...args) => runIsto(["admin", ...args, "--data", dataDirectory]);

async function runAdminJson(server, ...args) {
  const { code, stdout } = await runAdmin(server, ...args, "--json");
  return { code, ...JSON.parse(stdout) };
}

function writeTempFile(content) {
  const file = join(createTempDirectory(), "hosts");
  writeFileSync(file, content);
  return file;
}

it("remove normalizes the host, and sends the class, the reason and the login name", async () => {
  await submitHolder("requested.example");
  const args = ["remove", "https://REQUESTED.example/", "--class", "operator-request", "--reason", "asked by e-mail"];
  await runIsto(["admin", ...args, "--data", registry.dataDirectory], { env: { SUDO_USER: "night-shift" } });
  expect(await runAdminJson(registry, "explain", "requested.example")).toMatchObject({
    listed: false,
    exclusion: { class: "operator-request" },
    trail: [{ actor: "night-shift", reason: "asked by e-mail" }],
  });
  expect((await runAdmin(registry, "explain", "nobody.example")).code).toBe(1);
});

it("block --dry-run prints what block removes and reinstate lists again", async () => {
  await submitHolder("www.fraud.example");
  expect((await runAdmin(registry, "block", "fraud.example", "--dry-run")).stdout).toContain(
    "wouldRemove: www.fraud.example",
  );
  expect((await runAdmin(registry, "block", "fraud.example")).stdout).toContain("removed: www.fraud.example");
  expect((await runAdmin(registry, "reinstate", "fraud.example")).stdout).toMatch(
    /host: www.fraud.example\n +listed: true/,
  );
});

it("recheck prints each problem with its fix", async () => {
  await submitHolder("failing.example");
  testNetwork.addSite("failing.example", (_, response) => response.writeHead(500).end());
  expect((await runAdmin(registry, "recheck", "failing.example")).stdout).toMatch(
    /- code: http-status\n.*section.*\n.*message.*\n +fix: /,
  );
  expect(await registry.getStatus("failing.example")).toBe("unreachable");
});

it("block-file reads block list notations, and skips public suffixes and ambiguous lines", async () => {
  await Promise.all(["www.one.example", "two.example", "bank.example"].map(submitHolder));
  const lines = ["# blocked", "*.one.example", "0.0.0.0 two.example", "phish.example,bank.example", "github.io"];
  expect(await runAdminJson(registry, "block-file", writeTempFile(lines.join("\n")), "--class", "fraud")).toEqual({
    code: 1,
    blocked: 2,
    alreadyBlocked: 0,
    removed: ["two.example", "www.one.example"],
    skipped: [expect.stringContaining("line 4"), expect.stringContaining("github.io is a public suffix")],
  });
  expect(await registry.getStatus("bank.example")).toBe("active");
});

it("block-file does not count a domain that an earlier block covers as newly blocked", async () => {
  await runAdminJson(registry, "block", "earlier.example");
  const file = writeTempFile("earlier.example\nshop.earlier.example\nlater.example");
  expect(await runAdminJson(registry, "block-file", file, "--dry-run")).toMatchObject({
    wouldBlock: ["later.example"],
    alreadyBlocked: 2,
  });
  expect(await runAdminJson(registry, "block-file", file)).toMatchObject({ blocked: 1, alreadyBlocked: 2 });
  expect(await runAdminJson(registry, "block-file", file)).toMatchObject({ blocked: 0, alreadyBlocked: 3 });
});

describe("import", () => {
  it("reads a UTF-16 list, bypasses the daily limits, and reports each line that failed", async () => {
    const hosts = Array.from({ length: 22 }, (_, index) => testNetwork.addHolder(`h${index}.bulk.example`).host);
    const lines = [
      "\ufeff# hosts",
      ...hosts.map((host) => `"https://${host}/";a note`),
      "",
      "not a host",
      "down.example",
    ];
    expect(
      await runAdminJson(registry, "import", writeTempFile(Buffer.from(lines.join("\r\n"), "utf16le"))),
    ).toMatchObject({
      code: 1,
      listed: 22,
      refused: [{ host: "down.example" }],
      skipped: [expect.stringContaining("line 25")],
    });
    expect(await registry.getHosts()).toEqual(expect.arrayContaining(hosts));
  });

  it("takes only the hosts from a registry file", async () => {
    const entry = testNetwork.addHolder("claimed.example").buildEntry();
    entry.declared.operator.name = "Forged";
    expect((await runAdmin(registry, "import", writeTempFile(JSON.stringify({ entries: [entry] })))).code).toBe(0);
    expect((await registry.getEntry(entry.id)).declared.operator.name).toBe("Operator of claimed.example");
  });

  it("rejects a registry file with a comment as invalid JSON", async () => {
    const file = writeTempFile('// hosts\n{ "attribution": "Registry, list.example", "entries": [] }');
    expect(await runAdmin(registry, "import", file)).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("a comment at line 1"),
    });
  });
});

it("with the server stopped, trail reads the store and other commands exit 3", async () => {
  const server = await startRegistryApp(testNetwork);
  await server.callAdmin("block", ["stopped.example"], { reason: "false offers" });
  await server.stop();
  expect(await runAdminJson(server, "trail", "--action", "block")).toMatchObject({
    code: 0,
    trail: [{ reason: "false offers" }],
  });
  expect(await runAdmin(server, "pin")).toMatchObject({
    code: 3,
    stderr: expect.stringContaining("No server is running"),
  });
  expect(await runAdmin({ dataDirectory: createTempDirectory() }, "trail")).toMatchObject({
    code: 2,
    stderr: expect.stringContaining("no store"),
  });
});

it("trail does not migrate the store of the previous version", async () => {
  const dataDirectory = createTempDirectory();
  cpSync(join(import.meta.dirname, "../../../fixtures/store/reference-0.1.0"), dataDirectory, { recursive: true });
  const expected = { code: 2, stderr: expect.stringContaining("lacks migration 004-moderation") };
  expect([await runAdmin({ dataDirectory }, "trail"), await runAdmin({ dataDirectory }, "trail")]).toMatchObject([
    expected,
    expected,
  ]);
});

describe("sync", () => {
  async function startApp(args) {
    const app = await startRegistryApp(testNetwork, args);
    onTestFinished(app.stop);
    return app;
  }

  it("reads the peers", async () => {
    const upstream = await testNetwork.startMockRegistry(() => []);
    const peerUrl = `${registry.url}/registry.json`;
    const mirror = await startApp(["--upstream", upstream.url, "--peer", peerUrl]);
    expect(await runAdminJson(mirror, "sync")).toMatchObject({ code: 0, peers: [{ url: peerUrl }] });
  });

  it("exits 1 if upstream's signature does not match the pin", async () => {
    const { pin } = (await registry.callAdmin("pin")).body;
    const upstream = await startApp([]);
    const mirror = await startApp(["--upstream", `${upstream.url}/registry.json${new URL(pin).hash}`]);
    expect(await runAdminJson(mirror, "sync")).toMatchObject({
      code: 1,
      problem: expect.stringContaining("signature"),
    });
  });
});
