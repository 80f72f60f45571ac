import { readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createTempDirectory } from "../support/cli.ts";
import { startFarm } from "./farm/farm.ts";
import { printRow } from "./measure.ts";
import { startRegistry } from "./servers/seeded-registry.ts";

// 1,000 of 2,000 listed holders become hostile at once. The check interval is reduced from 6 hours to 20 seconds.
const [CHECK_INTERVAL_MS, ROUND_COUNT] = [20_000, 12];
const farm = await startFarm(2000);
const dataDirectory = createTempDirectory();
const flags = [
  "--upstream",
  farm.registryUrl,
  "--outbound-proxy",
  farm.proxyUrl,
  "--check-interval",
  `${CHECK_INTERVAL_MS}ms`,
];
const mirror = await startRegistry(dataDirectory, flags);
try {
  await mirror.waitForOutput(/the first list is published/);
  await farm.getMaxCheckGapMs(true);
  const rounds = [];
  let failureCount = 0;
  for (let round = 0; round < ROUND_COUNT; round++) {
    const peaks = { memory: 0, sockets: 0, disk: 0 };
    for (const endTime = Date.now() + CHECK_INTERVAL_MS; Date.now() < endTime; await sleep(500)) {
      if (!(await fetch(`${mirror.url}/registry.json`, { method: "HEAD" })).ok) failureCount++;
      peaks.memory = Math.max(peaks.memory, mirror.getMemoryMb());
      peaks.sockets = Math.max(peaks.sockets, readdirSync(`/proc/${mirror.child.pid}/fd`).length);
      peaks.disk =
        readdirSync(dataDirectory).reduce((sum, name) => sum + statSync(join(dataDirectory, name)).size, 0) / 2 ** 20;
    }
    rounds.push({ ...peaks, gap: (await farm.getMaxCheckGapMs()) / 1000 });
  }

  const printResult = (operation, isto, unit, goal = "") =>
    printRow({ operation: `1,000 hostile holders among 1,000 honest: ${operation}`, isto, unit, goal });
  const getMaximum = (name, startIndex, endIndex) =>
    Math.max(...rounds.slice(startIndex, endIndex).map((round) => round[name]));
  printResult("longest gap between checks of an honest holder, during the change", getMaximum("gap", 0, 4), "s");
  printResult("longest gap afterwards", getMaximum("gap", 4), "s", "20 to 22 s");
  printResult("failed requests for `registry.json`", failureCount, "", "0");
  printResult("peak memory", mirror.getPeakMemoryMb(), "MB", "512 MB");
  for (const [name, unit] of Object.entries({ memory: "MB", sockets: "", disk: "MB" })) {
    printResult(`${name} in sweeps 5 to 8`, getMaximum(name, 4, 8), unit);
    printResult(`${name} in sweeps 9 to 12`, getMaximum(name, 8), unit, "no growth");
  }
} finally {
  await mirror.stop();
  farm.close();
}
