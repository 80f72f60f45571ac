import { afterAll, describe, expect, it } from "vitest";
import { DAY, HOUR, limits } from "../../../../../schemas/rules/limits.ts";
import { startConfirmedMirror, startMirror, startMockUpstream } from "../../../../support/mirror/mock-upstream.ts";
import { startTestNetwork } from "../../../../support/test-network.ts";

const testNetwork = await startTestNetwork();
afterAll(testNetwork.close);

const respondWithError = (_request, response) => response.writeHead(502).end();

describe("an unusable list from upstream", () => {
  it("is reported, while the mirror retains its hosts and continues to check them", async () => {
    const { holders, hosts, upstream, mirror } = await startConfirmedMirror(testNetwork, "errors");
    const respondWith = (body) => (_request, response) => response.end(body);
    const respondWithDate = (offsetMs) =>
      respondWith(JSON.stringify({ generatedAt: new Date(Date.now() + offsetMs), entries: [] }));
    for (const [handler, expectedText] of [
      [respondWithError, "HTTP 502"],
      [respondWith('{"entries": [}'), "not valid JSON"],
      [respondWith('{"entries": [{"id": 5}]}'), "well formed"],
      [respondWith(Buffer.alloc(limits.registryBytes + 1, " ")), "64 MB"],
      [respondWith(JSON.stringify({ entries: Array(50_001).fill(0) })), "50000 entries"],
      [respondWithDate(-HOUR), "older list"],
      [respondWithDate(2 * DAY), "ahead of our clock"],
    ]) {
      upstream.handler = handler;
      await expect.poll(mirror.getUpstreamProblem).toContain(expectedText);
      expect(await mirror.getHosts()).toEqual(hosts);
    }
    holders[0].withdraw();
    mirror.clock.advance(7 * HOUR);
    await expect.poll(mirror.getHosts).toEqual(hosts.slice(1));
    upstream.handler = undefined;
    await expect.poll(mirror.getUpstreamProblem).toBeNull();
  });

  it("stops the grace period, so a rename during the outage is still pending afterwards", async () => {
    const options = { syncInterval: HOUR, grace: 12 * HOUR };
    const { holders, hosts, upstream, mirror } = await startConfirmedMirror(testNetwork, "outage", options);
    async function advanceAndGetVerdict(durationMs) {
      mirror.clock.advance(durationMs);
      await mirror.callAdmin("sync");
      await mirror.callAdmin("recheck", [hosts[0]]);
      return (await mirror.getVerdict(hosts[0])).verdict;
    }
    upstream.handler = respondWithError;
    holders[0].descriptor.operator.name = "Renamed";
    expect([await advanceAndGetVerdict(HOUR), await advanceAndGetVerdict(14 * HOUR)]).toEqual(["pending", "pending"]);
    upstream.handler = undefined;
    expect(await advanceAndGetVerdict(HOUR)).toBe("pending");

    const verdicts = [];
    for (let step = 0; step < 7; step++) verdicts.push(await advanceAndGetVerdict(1.75 * HOUR));
    expect(verdicts).toEqual([...Array(6).fill("pending"), "differs"]);
  });
});

it("uses a list that has been frozen for a day, and reports it", async () => {
  const entry = testNetwork.addHolder("frozen.example").buildEntry();
  const upstream = await startMockUpstream(testNetwork, () => [entry]);
  upstream.generatedAt = new Date(Date.now() - 25 * HOUR);
  const mirror = await startMirror(testNetwork, upstream.url);
  await expect.poll(mirror.getHosts).toEqual(["frozen.example"]);
  expect(await mirror.getUpstreamProblem()).toContain("frozen since");
});
