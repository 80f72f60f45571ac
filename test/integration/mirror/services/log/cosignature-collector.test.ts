import { afterAll, describe, expect, it, onTestFinished } from "vitest";
import { createResolver } from "../../../../../resolver/resolver.ts";
import { createMemoryStore } from "../../../../../resolver/storage/store.ts";
import { fetchRegistry } from "../../../../../resolver/web.ts";
import { HOUR, MINUTE } from "../../../../../schemas/rules/limits.ts";
import { startMockWitness } from "../../../../support/mirror/log/mock-witness.ts";
import { createTestClock, startRegistryApp } from "../../../../support/registry-server.ts";
import { startTestNetwork } from "../../../../support/test-network.ts";

const testNetwork = await startTestNetwork();
afterAll(testNetwork.close);

async function startWitnessedRegistry(witnessCount, extraArgs = []) {
  const clock = createTestClock();
  const names = Array.from({ length: witnessCount }, (_, index) => `witness-${index}.example`);
  const witnesses = await Promise.all(names.map((name) => startMockWitness(testNetwork, name, clock.now)));
  const args = [...witnesses.flatMap((witness) => witness.args), ...extraArgs];
  const registry = await startRegistryApp(testNetwork, args, { clock });
  onTestFinished(registry.stop);
  const { pin } = (await registry.callAdmin("pin")).body;
  const readList = (address = pin) => fetchRegistry(address, { now: clock.now() });
  const getCosignedHosts = async (address = pin) => (await readList(address)).entries.map(({ id }) => id);
  await registry.submit(testNetwork.addHolder("first.example").host);
  await expect.poll(() => getCosignedHosts()).toEqual(["first.example"]);
  return { registry, witnesses, args, pin, clock, readList, getCosignedHosts };
}

describe("a registry with witnesses", () => {
  it("is read by a resolver with its pin, which reports the cosigners", async () => {
    const { pin, registry } = await startWitnessedRegistry(1);
    const resolver = createResolver({ registries: [registry.url, pin], store: createMemoryStore() });
    onTestFinished(resolver.close);
    expect((await resolver.find({ country: "SK", category: "vehicle" })).holders).toMatchObject([
      { host: "first.example" },
    ]);
    expect(await resolver.registries()).toMatchObject([{ copy: { cosigners: [{ name: "witness-0.example" }] } }]);
    expect(await (await registry.get("/log/checkpoint")).text()).toContain("\n— witness-0.example ");
  });

  it("publishes while its witness hangs", async () => {
    const { registry, witnesses, getCosignedHosts } = await startWitnessedRegistry(1);
    witnesses[0].mode = "hung";
    for (const host of ["second.example", "third.example"]) await registry.submit(testNetwork.addHolder(host).host);
    expect(await registry.getHosts()).toHaveLength(3);
    expect(await getCosignedHosts()).toEqual(["first.example"]);
  });

  it("serves a list that a majority has cosigned while another witness hangs", async () => {
    const { registry, witnesses, getCosignedHosts } = await startWitnessedRegistry(3);
    witnesses[0].mode = "hung";
    await registry.submit(testNetwork.addHolder("second.example").host);
    await expect.poll(() => getCosignedHosts(), { timeout: 5000 }).toHaveLength(2);
  });

  it("serves the last cosigned list until it expires, and recovers with the witness", async () => {
    const { registry, witnesses, clock, getCosignedHosts } = await startWitnessedRegistry(1);
    witnesses[0].mode = "down";
    await registry.submit(testNetwork.addHolder("second.example").host);
    for (const elapsedMs of [HOUR, 22 * HOUR]) {
      clock.advance(elapsedMs);
      await registry.callAdmin("recheck", ["first.example"]);
      expect(await getCosignedHosts()).toEqual(["first.example"]);
    }
    clock.advance(HOUR + MINUTE);
    await registry.callAdmin("recheck", ["first.example"]);
    await expect(getCosignedHosts()).rejects.toThrow("cosigned by 0 of the pinned witnesses");
    const metrics = await (await fetch(`${registry.adminUrl}/metrics`)).text();
    expect(metrics).toMatch(/^isto_log_cosignature_remaining_seconds 0$/m);

    witnesses[0].mode = "up";
    await expect.poll(() => getCosignedHosts()).toEqual(["first.example", "second.example"]);
  });

  it("renews the cosignatures within an hour", async () => {
    const { clock, readList } = await startWitnessedRegistry(1);
    const getCosignatureAgeMs = async () => clock.now() - Date.parse((await readList()).cosigners[0].cosignedAt);
    clock.advance(HOUR);
    await expect.poll(getCosignatureAgeMs).toBeLessThan(10 * MINUTE);
  });

  it("needs a majority by default", async () => {
    const { registry, witnesses, pin, getCosignedHosts } = await startWitnessedRegistry(3);
    expect(pin).toMatch(/&threshold=2$/);
    witnesses[0].mode = "down";
    await registry.submit(testNetwork.addHolder("second.example").host);
    await expect.poll(() => getCosignedHosts()).toHaveLength(2);
    await expect(getCosignedHosts(pin.replace("threshold=2", "threshold=3"))).rejects.toThrow("requires 3");
  });

  it("learns the witness's size after a restart, and stays readable across a key rotation", async () => {
    const { registry: firstRun, args, getCosignedHosts } = await startWitnessedRegistry(1);
    await firstRun.stop();
    const registry = await startRegistryApp(testNetwork, args, {
      dataDirectory: firstRun.dataDirectory,
      port: firstRun.port,
    });
    onTestFinished(registry.stop);
    const { pin: transitionPin } = (await registry.callAdmin("add-key")).body;
    expect(await getCosignedHosts(transitionPin)).toHaveLength(1);
    const { pin: finalPin } = (await registry.callAdmin("rotate-key")).body;
    await registry.submit(testNetwork.addHolder("second.example").host);
    for (const pin of [transitionPin, finalPin]) await expect.poll(() => getCosignedHosts(pin)).toHaveLength(2);
  });
});

it("a registry without witnesses has only its signing key in the pin", async () => {
  const registry = await startRegistryApp(testNetwork);
  onTestFinished(registry.stop);
  expect((await registry.callAdmin("pin")).body.pin).toMatch(/\/registry\.json#key=[\w-]{43}$/);
});
