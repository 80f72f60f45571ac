import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, describe, expect, it, onTestFinished } from "vitest";
import { HOUR, MINUTE } from "../../../../../schemas/rules/limits.ts";
import { startRegistryApp } from "../../../../support/registry-server.ts";
import { startTestNetwork } from "../../../../support/test-network.ts";

const testNetwork = await startTestNetwork();
afterAll(testNetwork.close);

async function startRegistryWithHolders(hostsOrHolders, args = [], appOptions = {}) {
  const registry = await startRegistryApp(testNetwork, args, appOptions);
  onTestFinished(registry.stop);
  const holders = hostsOrHolders.map((item) => (typeof item === "string" ? testNetwork.addHolder(item) : item));
  const responses = await Promise.all(holders.map(({ host }) => registry.submit(host)));
  expect(responses.map(({ status }) => status)).toEqual(holders.map(() => 200));
  return {
    registry,
    holders,
    makeHostsDue: () => registry.clock.advance(7 * HOUR),
    getStatuses: () => Promise.all(holders.map(({ host }) => registry.getStatus(host))),
  };
}

function mockDescriptorResponse(holder, status, body = "", contentType = "application/json") {
  holder.intercept = ({ path }, response, respond) =>
    path === "/mcp" ? respond() : response.writeHead(status, { "content-type": contentType }).end(body);
}

describe("a listed holder", () => {
  it("§4 has a changed descriptor published by timers and change events, with no new submission", async () => {
    const appOptions = { options: { checkInterval: 200 }, timings: { maxSleepMs: HOUR } };
    const { registry, holders } = await startRegistryWithHolders(["changing.example"], [], appOptions);
    const getCountries = async () => (await registry.getEntry("changing.example")).servers[0].declared.countries;
    for (const country of ["cz", "at"]) {
      holders[0].descriptor.servers[0].countries = [country];
      await expect.poll(getCountries).toEqual([country.toUpperCase()]);
    }
  });

  it("§6.2 retains its last valid content after a 404, an HTML page or a missing listing", async () => {
    const hosts = ["missing.example", "page.example", "unrequested.example"];
    const { registry, holders, makeHostsDue, getStatuses } = await startRegistryWithHolders(hosts);
    const previousEntries = (await registry.getRegistry()).entries;
    mockDescriptorResponse(holders[0], 404);
    mockDescriptorResponse(holders[1], 200, "<h1>Welcome to our showroom</h1>", "text/html");
    delete holders[2].descriptor.registry.listing;
    makeHostsDue();
    await expect.poll(getStatuses).toEqual(["unreachable", "non-conformant", "non-conformant"]);
    const { entries } = await registry.getRegistry();
    expect(entries.map(({ declared }) => declared)).toEqual(previousEntries.map(({ declared }) => declared));
    for (const { servers } of entries) {
      expect(servers[0].observed).toMatchObject({ lastOkAt: expect.any(String), problem: expect.any(String) });
    }
    expect(JSON.stringify(entries)).not.toContain("showroom");

    holders[0].intercept = undefined;
    registry.clock.advance(5 * MINUTE);
    await expect.poll(() => registry.getStatus(hosts[0])).toBe("active");
  });

  it("§6.3 is removed by a minimal withdrawal or a 410, and the withdrawal is recorded", async () => {
    const hosts = ["minimal.example", "gone.example", "listed.example"];
    const { registry, holders, makeHostsDue } = await startRegistryWithHolders(hosts);
    mockDescriptorResponse(holders[0], 200, '{"registry":{"listing":"withdrawn"}}');
    mockDescriptorResponse(holders[1], 410);
    makeHostsDue();
    await expect.poll(registry.getHosts).toEqual(["listed.example"]);
    expect(await (await registry.get("/registry/v0/hosts/gone.example")).json()).toMatchObject({ state: "withdrawn" });
  });

  it("§5 retains its due time across a restart", async () => {
    const { registry, holders } = await startRegistryWithHolders(["restart.example"]);
    const getState = async (server) => ({
      hosts: await server.getHosts(),
      dueAt: (await server.callAdmin("explain", ["restart.example"])).body.dueAt,
      requestCount: holders[0].receivedRequests.length,
    });
    const expectedState = await getState(registry);
    await registry.stop();
    const restarted = await startRegistryApp(testNetwork, [], { dataDirectory: registry.dataDirectory });
    onTestFinished(restarted.stop);
    expect(await getState(restarted)).toEqual({
      ...expectedState,
      dueAt: expect.stringContaining(expectedState.dueAt),
    });
  });

  it("is checked concurrently with at most three other hosts of its domain", async () => {
    const hosts = Array.from({ length: 16 }, (_, index) => `h${index}.shared.example`);
    const { holders, makeHostsDue } = await startRegistryWithHolders(hosts);
    let [openCount, maxOpenCount, completedCount] = [0, 0, 0];
    for (const holder of holders) {
      holder.intercept = async ({ path }, _response, respond) => {
        if (path === "/mcp") return respond();
        maxOpenCount = Math.max(maxOpenCount, ++openCount);
        await sleep(100);
        openCount--;
        completedCount++;
        await respond();
      };
    }
    makeHostsDue();
    await expect.poll(() => completedCount).toBe(16);
    expect([2, 3, 4]).toContain(maxOpenCount);
  });
});

describe("when no holder is reachable", () => {
  it("results are deferred and the operator is alerted until a connection succeeds", async () => {
    const hosts = ["offline-a.example", "offline-b.example", "offline-c.example"];
    const { registry, holders, getStatuses } = await startRegistryWithHolders(hosts, [], {
      options: { checkInterval: 300 },
    });
    const getMetrics = async () => (await fetch(`${registry.adminUrl}/metrics`)).text();
    for (const host of hosts) testNetwork.removeSite(host);
    await expect
      .poll(async () => Number(/outcome="unreachable"} (\d+)/.exec(await getMetrics())[1]))
      .toBeGreaterThan(5);
    expect(await getMetrics()).toContain("isto_network_suspected 1");
    expect(await getStatuses()).toEqual(["active", "active", "active"]);
    expect(registry.getLogs().filter(({ level }) => level === "error")).toHaveLength(1);

    holders[0].restart();
    await expect.poll(getStatuses).toEqual(["active", "unreachable", "unreachable"]);
  });

  it("a check that loses its connection after the descriptor is deferred too", async () => {
    const hosts = ["interrupted-a.example", "interrupted-b.example", "interrupted-c.example"];
    const { registry, holders } = await startRegistryWithHolders(hosts);
    const recheckFirstHost = async () => {
      await registry.callAdmin("recheck", [hosts[0]]);
      return (await registry.callAdmin("explain", [hosts[0]])).body.problems.map(({ code }) => code);
    };
    holders[0].intercept = ({ path }, response, respond) => (path === "/mcp" ? response.destroy() : respond());
    for (const host of hosts.slice(1)) testNetwork.removeSite(host);
    expect(await recheckFirstHost()).not.toContain("connection");

    holders[1].restart();
    expect(await recheckFirstHost()).toContain("connection");
  });

  it("two domains are too few to suspect a local outage", async () => {
    const { holders, makeHostsDue, getStatuses } = await startRegistryWithHolders(["pair-a.example", "pair-b.example"]);
    for (const { host } of holders) testNetwork.removeSite(host);
    makeHostsDue();
    await expect.poll(getStatuses).toEqual(["unreachable", "unreachable"]);
  });
});

it("§8.1 reports match, mismatch and absent, retains them during errors, and leaves the status unchanged", async () => {
  const requestPaths = [];
  let isFailing = false;
  const mcpRegistryUrl = await testNetwork.serveHttp(({ url }, response) => {
    requestPaths.push(url);
    const body = JSON.stringify({ server: { remotes: [{ url: "https://match.example/mcp" }] }, _meta: {} });
    response.writeHead(isFailing ? 429 : url.includes("absent") ? 404 : 200).end(body);
  });
  const holders = ["absent", "match", "mismatch"].map((name) => {
    const holder = testNetwork.addHolder(`${name}.example`);
    holder.descriptor.servers[0].mcpRegistryName = `example.${name}/intents`;
    return holder;
  });
  const { registry, makeHostsDue } = await startRegistryWithHolders(holders, ["--mcp-registry", mcpRegistryUrl]);
  const getResults = async () =>
    (await registry.getRegistry()).entries.map(
      ({ servers: [{ observed }] }) => `${observed.status} ${observed.mcpRegistry}`,
    );
  const expectedResults = ["active absent", "active match", "active mismatch"];
  await expect.poll(getResults).toEqual(expectedResults);
  expect(requestPaths).toContain("/v0.1/servers/example.match%2Fintents/versions/latest");
  const { problems } = (await registry.callAdmin("explain", ["mismatch.example"])).body;
  expect(problems.map(({ code }) => code)).toEqual(expect.arrayContaining(["mcp-registry-entry", "mcp-registry-meta"]));

  isFailing = true;
  makeHostsDue();
  await expect.poll(() => requestPaths).toHaveLength(6);
  expect(await getResults()).toEqual(expectedResults);
});
