import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, onTestFinished } from "vitest";
import { startRegistryServer } from "../registry-server.ts";
import { startTestNetwork } from "../test-network.ts";
import { createCallerClient } from "./adcp/caller-client.ts";

const SERVER_ARGS = ["--check-interval", "1s"];

/** Kills the server during submissions, checks and principal syncs, and expects every acknowledged write to survive. */
export async function expectDurabilityAcrossKills(killCount) {
  const testNetwork = await startTestNetwork();
  onTestFinished(testNetwork.close);
  let server = await startRegistryServer(testNetwork, SERVER_ARGS);
  onTestFinished(() => server.stop());
  const { token } = (await server.callAdmin("add-caller", ["crash-test"])).body;
  const acknowledgedHosts = [];
  let [acknowledgedSyncNumber, syncCount, lastSequence] = [0, 0, 0];

  async function submitHolder(host) {
    const { status } = await server.submit(testNetwork.addHolder(host).host);
    if (status === 200) acknowledgedHosts.push(host);
  }

  async function syncPrincipal() {
    const subscriber = {
      subscriber_id: `s${++syncCount}`,
      url: "https://hooks.example/",
      event_types: ["capabilities.changed"],
      active: false,
    };
    const { kind } = await createCallerClient(server.url, token).sync({ notification_configs: [subscriber] });
    if (kind === "applied") acknowledgedSyncNumber = syncCount;
  }

  async function syncRepeatedly() {
    for (let index = 0; index < 20; index++) await syncPrincipal().then(() => sleep(20));
  }

  for (const [round, killDelayMs] of fc.sample(fc.noBias(fc.nat(600)), killCount).entries()) {
    // These writes are acknowledged even on a slow machine.
    if (round % 2) await Promise.all([submitHolder(`h${round}.example`), syncPrincipal()]);
    await Promise.allSettled([
      submitHolder(`h${round}-a.example`).then(() => submitHolder(`h${round}-b.example`)),
      syncRepeatedly(),
      sleep(killDelayMs).then(() => server.stop("SIGKILL")),
    ]);

    server = await startRegistryServer(testNetwork, SERVER_ARGS, { dataDirectory: server.dataDirectory });
    expect(await server.getHosts()).toEqual(expect.arrayContaining(acknowledgedHosts));
    const { configuration } = await createCallerClient(server.url, token).getPrincipal();
    const storedSubscriberId = configuration?.notification_configs[0].subscriber_id ?? "s0";
    expect(Number(storedSubscriberId.slice(1))).toBeGreaterThanOrEqual(acknowledgedSyncNumber);
    const sequence = await server.getSequence();
    expect(sequence).toBeGreaterThan(lastSequence);
    lastSequence = sequence;
    expect(server.getLogs().filter(({ level }) => level === "error")).toEqual([]);
  }
  expect(Math.min(acknowledgedHosts.length, acknowledgedSyncNumber)).toBeGreaterThan(0);
}
