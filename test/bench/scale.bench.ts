import { setTimeout as sleep } from "node:timers/promises";
import { runIsto } from "../support/cli.ts";
import { getHostName } from "./farm/holders.ts";
import { getMedian, measureMs, printRow } from "./measure.ts";
import { seedDataDirectory, startRegistry } from "./servers/seeded-registry.ts";

/** The longest that a request waited while `operation` ran. */
async function measureMaxLatency(url, operation) {
  let [maxLatencyMs, isRunning] = [0, true];
  const pollingLoop = (async () => {
    for (; isRunning; await sleep(2))
      maxLatencyMs = Math.max(maxLatencyMs, await measureMs(async () => (await fetch(`${url}/healthz`)).text()));
  })();
  await operation();
  isRunning = false;
  await pollingLoop;
  return maxLatencyMs;
}

for (const entryCount of [10, 10_000, 50_000]) {
  const dataDirectory = await seedDataDirectory(entryCount);
  const startTime = performance.now();
  const registryServer = await startRegistry(dataDirectory);
  const printResult = (operation, isto, options) =>
    printRow({ operation: `${operation}, ${entryCount.toLocaleString("en")} entries`, isto, ...options });
  printResult("`isto serve` from start to its list", performance.now() - startTime);

  await fetch(`${registryServer.url}/healthz`);
  const removalDurationsMs = [];
  const publishLatencyMs = await measureMaxLatency(registryServer.url, async () => {
    for (const index of [0, 1, 2, 3, 4])
      removalDurationsMs.push(
        await measureMs(() => runIsto(["admin", "remove", getHostName(index), "--data", dataDirectory])),
      );
  });
  printResult("`isto admin remove`, published", getMedian(removalDurationsMs));
  printResult("The longest wait of a request while publishing", publishLatencyMs, { goal: "100 ms" });
  printResult("The registry's peak memory", registryServer.getPeakMemoryMb(), {
    unit: "MB",
    goal: entryCount === 10_000 ? "300 MB" : "",
  });
  await registryServer.stop();
}
