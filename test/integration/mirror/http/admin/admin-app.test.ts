import { readFileSync } from "node:fs";
import { afterAll, describe, expect, it, onTestFinished } from "vitest";
import { DAY, HOUR } from "../../../../../schemas/rules/limits.ts";
import { startRegistryApp } from "../../../../support/registry-server.ts";
import { startTestNetwork } from "../../../../support/test-network.ts";

const testNetwork = await startTestNetwork();
const registry = await startRegistryApp(testNetwork);
afterAll(() => Promise.all([registry.stop(), testNetwork.close()]));

const submitHolder = (host) => registry.submit(testNetwork.addHolder(host).host);
const runCommand = async (name, args, fields) => (await registry.callAdmin(name, args, fields)).body;
const getMetrics = async () => (await fetch(`${registry.adminUrl}/metrics`)).text();

describe("§6.3 exclusions", () => {
  it("a removed host is refused until it is reinstated, and both reasons are audited", async () => {
    const host = "requested.example";
    await submitHolder(host);
    await runCommand("remove", [host], { reason: "asked by e-mail" });
    expect([await registry.getEntry(host), (await registry.submit(host)).status]).toEqual([undefined, 403]);
    expect(await runCommand("reinstate", [host], { reason: "asked again" })).toMatchObject({ listed: true });
    expect(await registry.getStatus(host)).toBe("active");
    expect((await runCommand("explain", [host])).trail).toMatchObject([
      { action: "remove", reason: "asked by e-mail" },
      { action: "reinstate", reason: "asked again" },
    ]);
  });

  it("a block covers exactly the domain and its subdomains, and reinstating it lists them again", async () => {
    await Promise.all(["www.fraud.example", "notfraud.example"].map(submitHolder));
    expect((await runCommand("block", ["fraud.example"], { reason: "false offers" })).removed).toEqual([
      "www.fraud.example",
    ]);
    await runCommand("remove", ["fraud.example"]);
    expect((await submitHolder("new.fraud.example")).status).toBe(403);
    expect(await registry.getStatus("notfraud.example")).toBe("active");
    expect(await runCommand("explain", ["www.fraud.example"])).toMatchObject({
      exclusion: { host: "fraud.example", kind: "blocked", class: "unspecified" },
      trail: [{ action: "block", reason: "false offers" }, { action: "remove" }],
    });
    expect((await runCommand("exclusions")).exclusions).toMatchObject([
      { host: "fraud.example", removed: ["www.fraud.example"] },
    ]);
    expect(await registry.callAdmin("reinstate", ["new.fraud.example"])).toMatchObject({
      status: 409,
      body: { error: expect.stringContaining("under the blocked fraud.example") },
    });

    await runCommand("reinstate", ["fraud.example"]);
    expect(await registry.getStatus("www.fraud.example")).toBe("active");
    expect((await runCommand("exclusions")).exclusions).toEqual([]);
  });

  it("reinstating a block keeps a host that was removed separately excluded, and can retry an unreachable one", async () => {
    const [removed, unreachableHolder] = ["a", "b"].map((label) => testNetwork.addHolder(`${label}.mixed.example`));
    await runCommand("import", [removed.host, unreachableHolder.host]);
    await runCommand("block", ["mixed.example"]);
    await runCommand("remove", [removed.host]);
    testNetwork.removeSite(unreachableHolder.host);
    expect(await runCommand("reinstate", ["mixed.example"])).toMatchObject({
      listed: false,
      hosts: [{ problems: [{ code: "excluded" }] }, { host: unreachableHolder.host, listed: false }],
    });
    unreachableHolder.restart();
    expect((await runCommand("reinstate", ["mixed.example"])).hosts).toMatchObject([
      { host: unreachableHolder.host, listed: true },
    ]);
    expect((await registry.callAdmin("reinstate", ["mixed.example"])).status).toBe(409);
    expect(await registry.getEntry(removed.host)).toBeUndefined();
  });

  it("reinstating a block with no recorded hosts, as version 0.1.0 stored it, lists the www host and says so", async () => {
    await runCommand("block", ["unrecorded.example"]);
    const { host } = testNetwork.addHolder("www.unrecorded.example");
    expect(await runCommand("reinstate", ["unrecorded.example"])).toMatchObject({
      listed: true,
      hosts: [{ host }],
      note: expect.stringContaining("isto admin import"),
    });
    expect(await registry.getStatus(host)).toBe("active");
  });

  it.each(["co.uk", "github.io"])("refuses to block the public suffix %s, and audits nothing", async (suffix) => {
    expect(await registry.callAdmin("block", [suffix])).toMatchObject({
      status: 400,
      body: { error: expect.stringContaining("public suffix") },
    });
    expect((await runCommand("trail", [], { options: { subject: suffix } })).trail).toEqual([]);
  });

  it("a dry run reports the covered hosts and changes nothing", async () => {
    await submitHolder("www.dry.example");
    expect((await runCommand("block", ["dry.example"], { options: { dryRun: true } })).wouldRemove).toEqual([
      "www.dry.example",
    ]);
    const { listed, exclusion, trail } = await runCommand("explain", ["www.dry.example"]);
    expect([listed, exclusion, trail]).toEqual([true, undefined, []]);
  });

  it("a removal takes precedence over a check in progress", async () => {
    const holder = testNetwork.addHolder("racing.example");
    const interception = new Promise(
      (resolve) => (holder.intercept = (_request, _response, respond) => resolve(respond)),
    );
    const submission = registry.submit(holder.host);
    const respond = await interception;
    await runCommand("remove", [holder.host]);
    holder.intercept = undefined;
    respond();
    expect([(await submission).status, await registry.getEntry(holder.host)]).toEqual([403, undefined]);
  });
});

describe("inspection", () => {
  it("explain has the problems of a refused submission, and refuses an unknown host", async () => {
    testNetwork.addHolder("refused.example", { terms: "https://elsewhere.example/terms" });
    await registry.submit("refused.example");
    expect((await runCommand("explain", ["refused.example"])).refusedSubmission.problems).toMatchObject([
      { code: "terms" },
    ]);
    expect((await registry.callAdmin("explain", ["nobody.example"])).status).toBe(409);
  });

  it("listings has the newest first, filtered by --since and --limit", async () => {
    registry.clock.advance(2 * HOUR);
    await submitHolder("older.example");
    await submitHolder("newer.example");
    const listHosts = async (options) =>
      (await runCommand("listings", [], { options })).listings.map(({ host }) => host);
    expect(await listHosts({ since: "1h" })).toEqual(["newer.example", "older.example"]);
    expect(await listHosts({ limit: "1" })).toEqual(["newer.example"]);
  });

  it("every metric in the example alerts exists, and submissions are counted by code", async () => {
    await submitHolder("counted.example");
    await registry.submit("not a host");
    const metrics = await getMetrics();
    const alertRules = readFileSync(new URL("../../../../../deploy/alerts.yml", import.meta.url), "utf8");
    expect(alertRules.match(/\bisto_\w+/g).filter((name) => !metrics.includes(`\n${name}`))).toEqual([]);
    expect(metrics).toMatch(/^isto_checks_total{outcome="active"} [1-9]/m);
    expect(metrics).toMatch(/^isto_submissions_total{code="listed"} [1-9]/m);
    expect(metrics).toMatch(/^isto_submissions_total{code="bad-host"} 1$/m);
    expect(metrics).toMatch(/^isto_submissions_total{code="daily-limit"} 0$/m);
  });
});

it("pause-submissions refuses new hosts only, until resume-submissions", async () => {
  await submitHolder("before-pause.example");
  await runCommand("pause-submissions");
  expect(await submitHolder("paused.example")).toMatchObject({
    status: 503,
    body: { problems: [{ code: "submissions-paused" }] },
  });
  expect((await registry.submit("before-pause.example")).status).toBe(200);
  expect(await getMetrics()).toMatch(/^isto_submissions_paused 1$/m);
  await runCommand("resume-submissions");
  expect((await registry.submit("paused.example")).status).toBe(200);
});

it("the audit log has actors, starts and setting changes without secrets, and can be filtered", async () => {
  const firstRun = await startRegistryApp(testNetwork);
  await firstRun.callAdmin("remove", ["a.example"], { actor: "night-shift" });
  await firstRun.stop();
  firstRun.clock.advance(DAY);
  const outboundProxy = testNetwork.proxyUrl.replace("//", "//user:hunter2@").replace("127.0.0.1", "localhost");
  const secondRun = await startRegistryApp(
    testNetwork,
    ["--check-interval", "1h", "--outbound-proxy", outboundProxy],
    firstRun,
  );
  onTestFinished(secondRun.stop);
  const readAuditLog = async (options) => (await secondRun.callAdmin("trail", [], { options })).body.trail;

  expect(await readAuditLog({ since: "1h" })).toMatchObject([
    { action: "start" },
    { action: "change-setting", subject: "check-interval", reason: 'changed from "21600s" to "3600s"' },
    { action: "change-setting", subject: "outbound-proxy" },
  ]);
  expect(await readAuditLog({ by: "night-shift" })).toMatchObject([{ action: "remove", subject: "a.example" }]);
  expect(await readAuditLog({ action: "start" })).toHaveLength(2);
  expect(await readAuditLog({ limit: "1" })).toMatchObject([{ subject: "outbound-proxy" }]);
  expect(JSON.stringify(await readAuditLog())).not.toContain("hunter2");
});

describe("the admin listener", () => {
  it("requires the token, and is not served on the public port", async () => {
    const postPin = async (origin) =>
      (await fetch(`${origin}/admin/pin`, { method: "POST", body: "{}", headers: { authorization: "Bearer guess" } }))
        .status;
    expect([await postPin(registry.adminUrl), await postPin(registry.url)]).toEqual([401, 404]);
    expect((await registry.get("/metrics")).status).toBe(404);
  });

  it.each([
    ["remove", [], {}, "args"],
    ["remove", ["a.example"], { class: "spite" }, "class"],
    ["trail", [], { since: "yesterday" }, "--since"],
    ["listings", [], { limit: "0" }, "--limit"],
  ])("rejects %s %j with options %j", async (name, args, options, expectedText) => {
    expect(await registry.callAdmin(name, args, { options })).toMatchObject({
      status: 400,
      body: { error: expect.stringContaining(expectedText) },
    });
  });
});
