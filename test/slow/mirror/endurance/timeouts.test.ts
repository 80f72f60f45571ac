import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, expect, it, onTestFinished } from "vitest";
import { DEFAULT_TIMINGS } from "../../../../mirror/config.ts";
import { limits, SECOND } from "../../../../schemas/rules/limits.ts";
import { hostileResponders } from "../../../support/hostile-responders.ts";
import { measureFailoverRecoveryMs } from "../../../support/mirror/failover-scenario.ts";
import { startMockUpstream } from "../../../support/mirror/mock-upstream.ts";
import { initdb, startPostgres } from "../../../support/postgres.ts";
import { describeWith } from "../../../support/prerequisites.ts";
import { startRegistryServer } from "../../../support/registry-server.ts";
import { startTestNetwork } from "../../../support/test-network.ts";

const testNetwork = await startTestNetwork();
afterAll(testNetwork.close);

async function startMirrorProcess(holders, args = []) {
  const entries = holders.map((holder) => holder.buildEntry());
  const { url } = await startMockUpstream(testNetwork, () => entries);
  const mirror = await startRegistryServer(testNetwork, ["--upstream", url, ...args]);
  onTestFinished(() => mirror.stop());
  return mirror;
}

it("checks a healthy holder while more holders hang than the concurrency limit", { timeout: 120_000 }, async () => {
  const responders = [
    ...Object.values(hostileResponders),
    ...Array(limits.concurrentChecks).fill(hostileResponders.neverRespond),
  ];
  let [openCount, maxOpenCount] = [0, 0];
  const hostileHolders = responders.map((respond, index) => {
    const holder = testNetwork.addHolder(`hostile-${index}.example`);
    holder.intercept = (_request, response) => {
      openCount++;
      response.on("close", () => openCount--);
      respond(response);
    };
    return holder;
  });
  const healthyHolder = testNetwork.addHolder("zz-healthy.example");
  healthyHolder.intercept = (_request, _response, respond) => {
    maxOpenCount = Math.max(maxOpenCount, openCount);
    return respond();
  };
  const mirror = await startMirrorProcess([...hostileHolders, healthyHolder], ["--check-interval", "1s"]);

  await expect.poll(mirror.getHosts, { timeout: 90_000 }).toEqual([healthyHolder.host]);
  expect(maxOpenCount).toBeGreaterThanOrEqual(limits.concurrentChecks);
  expect((await mirror.stop()).code).toBe(0);
});

it("reports 8 healthy holders as active after the process is paused for 12 seconds during their checks", async () => {
  const holders = Array.from({ length: 8 }, (_, index) => testNetwork.addHolder(`paused-${index}.example`));
  const pendingResponders = [];
  for (const holder of holders) holder.intercept = (_request, _response, respond) => pendingResponders.push(respond);
  const mirror = await startMirrorProcess(holders);
  await expect.poll(() => pendingResponders).toHaveLength(8);
  mirror.child.kill("SIGSTOP");
  for (const holder of holders) holder.intercept = undefined;
  for (const sendResponse of pendingResponders) sendResponse();
  await sleep(12 * SECOND);
  mirror.child.kill("SIGCONT");
  await expect
    .poll(() => Promise.all(holders.map(({ host }) => mirror.getStatus(host))))
    .toEqual(Array(8).fill("active"));
});

describeWith({ PostgreSQL: initdb }, "a PostgreSQL failover", () => {
  it("is recovered from within 20 seconds with the default timings", async () => {
    const postgres = await startPostgres();
    onTestFinished(postgres.close);
    const recoveryMs = await measureFailoverRecoveryMs(testNetwork, await postgres.createDatabase(), DEFAULT_TIMINGS);
    expect(recoveryMs).toBeLessThan(20 * SECOND);
  });
});
