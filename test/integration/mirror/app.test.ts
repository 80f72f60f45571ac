import { afterAll, expect, it, onTestFinished } from "vitest";
import { HOUR } from "../../../schemas/rules/limits.ts";
import { startRegistryApp } from "../../support/registry-server.ts";
import { startTestNetwork } from "../../support/test-network.ts";

const testNetwork = await startTestNetwork();
afterAll(testNetwork.close);

it("schedules checks by the injected clock, and releases the port and the store on stop", async () => {
  testNetwork.addHolder("cars.example");
  const registry = await startRegistryApp(testNetwork);
  expect((await registry.submit("cars.example")).status).toBe(200);
  testNetwork.removeSite("cars.example");
  registry.clock.advance(7 * HOUR);
  await expect.poll(() => registry.getStatus("cars.example")).toBe("unreachable");
  await registry.stop();

  const restarted = await startRegistryApp(testNetwork, [], registry);
  onTestFinished(restarted.stop);
  expect((await restarted.fastify.inject("/registry.json")).json().entries).toHaveLength(1);
  expect((await restarted.callAdmin("pin")).body.pin).toContain(`${registry.url}/registry.json#key=`);
});
