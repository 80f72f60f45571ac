import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect, it } from "vitest";
import { limits } from "../../../../schemas/rules/limits.ts";
import { initdb, startPostgres } from "../../../support/postgres.ts";
import { describeWith } from "../../../support/prerequisites.ts";
import { startRegistryServer } from "../../../support/registry-server.ts";
import { startTestNetwork } from "../../../support/test-network.ts";

describeWith({ PostgreSQL: initdb }, "three instances on PostgreSQL", () => {
  let testNetwork;
  let postgres;
  let instances;
  let holders;
  beforeAll(async () => {
    [testNetwork, postgres] = await Promise.all([startTestNetwork(), startPostgres()]);
    const args = [
      "--database",
      await postgres.createDatabase(),
      "--check-interval",
      "2s",
      "--public-url",
      "https://list.example",
    ];
    instances = await Promise.all([1, 2, 3].map(() => startRegistryServer(testNetwork, args)));
    holders = Array.from({ length: 12 }, (_, index) => testNetwork.addHolder(`shared-${index}.example`));
  });
  afterAll(async () => {
    await Promise.all(instances.map((instance) => instance.stop()));
    await Promise.all([testNetwork.close(), postgres.close()]);
  });

  it("share one key, and each immediately serves a host that another has listed", async () => {
    const pins = await Promise.all(instances.map(async (instance) => (await instance.callAdmin("pin")).body.pin));
    expect(new Set(pins)).toEqual(new Set([expect.stringContaining("#key=")]));
    for (const [index, { host }] of holders.entries()) {
      expect((await instances[index % 3].submit(host)).status).toBe(200);
      expect(await instances[(index + 1) % 3].getStatus(host)).toBe("active");
    }
  });

  it("§9.3 share the limit of 300 new hosts per day", { timeout: 120_000 }, async () => {
    const responses = await Promise.all(
      Array.from({ length: limits.newHostsPerDay }, (_, index) => {
        testNetwork.addSite(`empty-${index}.example`, (_request, response) => response.writeHead(404).end());
        return instances[index % 3].submit(`empty-${index}.example`);
      }),
    );
    const countResponses = (expectedStatus) => responses.filter(({ status }) => status === expectedStatus).length;
    expect([countResponses(422), countResponses(429)]).toEqual([
      limits.newHostsPerDay - holders.length,
      holders.length,
    ]);
  });

  it("check every host without overlap and never decrease the sequence, across a kill and a database restart", {
    timeout: 180_000,
  }, async () => {
    const hostsInCheck = new Set();
    const overlappingHosts = [];
    for (const holder of holders) {
      holder.intercept = async ({ path }, response, respond) => {
        if (path === "/mcp") return respond();
        if (hostsInCheck.has(holder.host)) overlappingHosts.push(holder.host);
        hostsInCheck.add(holder.host);
        await Promise.race([sleep(300), once(response, "close")]);
        hostsInCheck.delete(holder.host);
        return respond();
      };
    }
    const [killedInstance, ...runningInstances] = instances;
    const sequences = [];
    let isSampling = true;
    const samplingLoop = (async () => {
      for (; isSampling; await sleep(20)) sequences.push(await runningInstances[sequences.length % 2].getSequence());
    })();
    async function expectRenamePublished(name) {
      for (const holder of holders) holder.descriptor.operator.name = name;
      for (const instance of runningInstances) {
        const listNames = async () =>
          (await instance.getRegistry()).entries.map(({ declared }) => declared.operator.name);
        await expect.poll(listNames, { timeout: 60_000 }).toEqual(holders.map(() => name));
      }
    }

    await expect.poll(() => hostsInCheck.size, { interval: 10 }).toBeGreaterThan(0);
    await killedInstance.stop("SIGKILL");
    await expectRenamePublished("After the kill");
    await postgres.stop();
    expect(await runningInstances[0].getHosts()).toHaveLength(holders.length);
    expect((await runningInstances[0].submit(holders[0].host)).status).toBe(503);
    await postgres.start();
    await expectRenamePublished("After the restart");
    isSampling = false;
    await samplingLoop;
    expect(overlappingHosts).toEqual([]);
    expect(sequences).toEqual(sequences.toSorted((a, b) => a - b));
  });
});
