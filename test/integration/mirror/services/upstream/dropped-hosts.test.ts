import { afterAll, describe, expect, it } from "vitest";
import { HOUR } from "../../../../../schemas/rules/limits.ts";
import { startConfirmedMirror } from "../../../../support/mirror/mock-upstream.ts";
import { startTestNetwork } from "../../../../support/test-network.ts";

const testNetwork = await startTestNetwork();
afterAll(testNetwork.close);

const LONG_GRACE = { grace: 12 * HOUR };

describe("a host that upstream drops", () => {
  it("is unlisted by the next sync, during the grace period, and listed again if upstream restores it", async () => {
    const { hosts, entries, mirror } = await startConfirmedMirror(testNetwork, "fraud", {
      ...LONG_GRACE,
      syncInterval: HOUR,
    });
    const droppedEntry = entries.pop();
    await mirror.callAdmin("sync");
    await expect.poll(mirror.getHosts).toEqual(hosts.slice(0, 2));
    expect((await mirror.getVerdict(hosts[2])).verdict).toBe("pending");
    entries.push(droppedEntry);
    await mirror.callAdmin("sync");
    await expect.poll(mirror.getHosts).toEqual(hosts);
  });

  it("is omitted after the grace period, and listed while the operator keeps it", async () => {
    const { hosts, entries, mirror } = await startConfirmedMirror(testNetwork, "dropped");
    entries.pop();
    await expect.poll(() => mirror.getVerdict(hosts[2])).toMatchObject({ verdict: "omitted" });
    await mirror.callAdmin("keep", [hosts[2]]);
    expect(await mirror.getHosts()).toEqual(hosts);
    await mirror.callAdmin("unkeep", [hosts[2]]);
    expect(await mirror.getHosts()).toEqual(hosts.slice(0, 2));
  });
});

describe("a list that drops most hosts", () => {
  it("is applied immediately if those hosts have withdrawn", async () => {
    const { holders, hosts, entries, mirror } = await startConfirmedMirror(testNetwork, "withdrawn", LONG_GRACE);
    for (const holder of holders.slice(1)) holder.withdraw();
    entries.splice(1);
    await expect.poll(async () => (await mirror.getReport()).hosts.map(({ id }) => id)).toEqual(hosts.slice(0, 1));
    expect(await mirror.getHosts()).toEqual(hosts.slice(0, 1));
    await expect.poll(mirror.getUpstreamProblem).toBeNull();
  });

  it("is quarantined until the operator accepts it", async () => {
    const { hosts, entries, mirror } = await startConfirmedMirror(testNetwork, "empty", LONG_GRACE);
    expect((await mirror.callAdmin("accept")).body.error).toContain("No list from upstream");
    entries.splice(0);
    await expect.poll(mirror.getUpstreamProblem).toContain("drops 3 of 3 hosts");
    expect([await mirror.getHosts(), (await mirror.getVerdict(hosts[0])).verdict]).toEqual([hosts, "confirmed"]);
    expect((await mirror.callAdmin("accept")).body).toMatchObject({ problem: null });
    expect([await mirror.getHosts(), (await mirror.getVerdict(hosts[0])).verdict]).toEqual([[], "pending"]);
  });

  it("is quarantined until the grace period has elapsed", async () => {
    const { hosts, entries, mirror } = await startConfirmedMirror(testNetwork, "most", LONG_GRACE);
    entries.splice(1);
    await expect.poll(mirror.getUpstreamProblem).toContain("drops 2 of 3 hosts");
    expect(await mirror.getHosts()).toEqual(hosts);
    mirror.clock.advance(12 * HOUR);
    await expect.poll(mirror.getHosts).toEqual(hosts.slice(0, 1));
  });
});
