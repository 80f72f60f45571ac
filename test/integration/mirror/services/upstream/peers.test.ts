import { afterAll, expect, it, onTestFinished } from "vitest";
import { createResolver } from "../../../../../resolver/index.ts";
import { HOUR } from "../../../../../schemas/rules/limits.ts";
import { startConfirmedMirror, startMirror, startMockUpstream } from "../../../../support/mirror/mock-upstream.ts";
import { startTestNetwork } from "../../../../support/test-network.ts";

const testNetwork = await startTestNetwork();
afterAll(testNetwork.close);

it("requests upstream's list with the same headers as an agent", async () => {
  const entry = testNetwork.addHolder("headers.example").buildEntry();
  const requests = [];
  const upstream = await startMockUpstream(testNetwork, ({ method, url, rawHeaders }) => {
    requests.push({ method, url, rawHeaders });
    return [entry];
  });
  const resolver = createResolver({ registries: [upstream.url] });
  onTestFinished(() => resolver.close());
  await resolver.refresh();
  await startMirror(testNetwork, upstream.url, { syncInterval: HOUR });
  await expect.poll(() => requests).toHaveLength(2);
  expect(requests[1]).toEqual(requests[0]);
});

it("detects a split view through peers that name each other, and lists no host from a peer", async () => {
  const entries = ["a", "b", "c"].map((suffix) => testNetwork.addHolder(`split-${suffix}.example`).buildEntry());
  const upstream = await startMockUpstream(testNetwork, ({ url }) =>
    url.includes("censored") ? entries.slice(0, 2) : entries,
  );
  const censoredUrl = new URL("/censored/registry.json", upstream.url).href;
  const firstRun = await startMirror(testNetwork, censoredUrl);
  const peer = await startMirror(testNetwork, upstream.url, { peer: [firstRun.url] });
  await firstRun.stop();
  const mirror = await startMirror(
    testNetwork,
    censoredUrl,
    { peer: [peer.url] },
    { dataDirectory: firstRun.dataDirectory, port: firstRun.port },
  );
  const pollPeers = (server) => expect.poll(async () => (await server.getReport()).peers);

  await expect.poll(() => mirror.getVerdict("split-c.example")).toMatchObject({ verdict: "omitted" });
  expect(await mirror.getHosts()).toEqual(["split-a.example", "split-b.example"]);
  for (const server of [mirror, peer]) await pollPeers(server).toMatchObject([{ splitView: true }]);
  expect((await mirror.callAdmin("sync")).body.peers).toMatchObject([
    { problem: expect.stringContaining("different list") },
  ]);

  entries.pop();
  await expect.poll(peer.getHosts).toHaveLength(2);
  await expect.poll(() => mirror.getVerdict("split-c.example")).toBeUndefined();
  await pollPeers(mirror).toMatchObject([{ splitView: false, problem: null }]);
});

it("follows a pinned mirror, and takes nothing from it with a wrong pin", async () => {
  const { holders, hosts, mirror } = await startConfirmedMirror(testNetwork, "chain");
  const downstream = await startMirror(testNetwork, (await mirror.callAdmin("pin")).body.pin);
  await expect.poll(downstream.getHosts).toEqual(hosts);
  holders[0].withdraw();
  await mirror.callAdmin("recheck", [hosts[0]]);
  await expect.poll(downstream.getHosts).toEqual(hosts.slice(1));

  const wrongKey = new URL((await downstream.callAdmin("pin")).body.pin).hash;
  const mirrorWithWrongPin = await startMirror(testNetwork, `${mirror.url}/registry.json${wrongKey}`);
  await expect.poll(async () => (await mirrorWithWrongPin.getRegistry()).error).toMatch(/pinned key/i);
});
