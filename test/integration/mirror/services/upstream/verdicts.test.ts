import { afterAll, beforeAll, describe, expect, it } from "vitest";
import { validate } from "../../../../../schemas/json/generated/report.ts";
import { DISCREPANCIES, startTamperedUpstream } from "../../../../support/mirror/discrepancies.ts";
import { FAST_MIRROR_OPTIONS } from "../../../../support/mirror/mock-upstream.ts";
import { startRegistryApp } from "../../../../support/registry-server.ts";
import { startTestNetwork } from "../../../../support/test-network.ts";

const testNetwork = await startTestNetwork();
afterAll(testNetwork.close);

describe("a mirror of a tampered upstream", async () => {
  const { upstream, trueEntries } = await startTamperedUpstream(testNetwork);
  let mirror;
  beforeAll(async () => {
    mirror = await startRegistryApp(testNetwork, ["--upstream", upstream.url], { options: FAST_MIRROR_OPTIONS });
    return mirror.stop;
  });

  it("reaches a final verdict for every host", async () => {
    const listFinalHosts = async () => (await mirror.getReport()).hosts.filter(({ verdict }) => verdict !== "pending");
    await expect.poll(listFinalHosts).toHaveLength(Object.keys(DISCREPANCIES).length);
  });

  it.each(Object.keys(DISCREPANCIES))("reports the case %s, and publishes only what it observed", async (name) => {
    const { verdict, difference, reason, isListed } = DISCREPANCIES[name];
    const host = `${name}.example`;
    await expect
      .poll(() => mirror.getVerdict(host))
      .toMatchObject({ verdict, differences: difference ? [difference] : [] });
    expect((await mirror.getVerdict(host)).reason).toEqual(
      reason === undefined ? undefined : expect.stringContaining(reason),
    );
    if (!isListed) return expect(await mirror.getEntry(host)).toBeUndefined();
    const { declared, servers } = trueEntries[name];
    await expect
      .poll(() => mirror.getEntry(host))
      .toMatchObject({
        declared,
        servers: [{ declared: servers[0].declared, observed: { status: "active", serverName: host } }],
      });
  });

  it("§10 credits upstream, and publishes a valid report that names the compared fields", async () => {
    expect(await mirror.getRegistry()).toMatchObject({
      license: "CC-BY-4.0",
      attribution: expect.stringMatching(/^The upstream list; re-checked by /),
    });
    const report = await mirror.getReport();
    expect(validate(report)).toBe(true);
    expect(report.upstream).toMatchObject({ url: upstream.url, problem: null });
    expect(report.comparedFields).toEqual(expect.arrayContaining(["operator.name", "servers.tools"]));
  });

  it("logs a changed verdict once, and sends conditional requests to an unchanged upstream", async () => {
    await expect.poll(() => upstream.statusCodes.length).toBeGreaterThan(3);
    expect(upstream.statusCodes.filter((statusCode) => statusCode !== 304)).toEqual([200]);
    expect(mirror.getLogs().filter(({ host }) => host === "operator.example")).toMatchObject([{ verdict: "differs" }]);
  });

  it("refers a new submitter to upstream, and accepts a resubmission of a listed host", async () => {
    const { status, body } = await mirror.submit("new.example");
    expect([status, body.problems[0].fix]).toEqual([422, expect.stringContaining(new URL(upstream.url).host)]);
    expect((await mirror.submit("honest.example")).status).toBe(200);
  });
});
