import { limits } from "../../../schemas/rules/limits.ts";
import { getHostName } from "./holders.ts";

export const proxyUrl = process.argv[2];
const holderCount = Number(process.argv[3]);

/** Runs one side's check on every holder at the registry's concurrency, and prints the duration and peak memory. */
export async function checkAll(runCheck) {
  let nextIndex = 0;
  const runWorker = async () => {
    while (nextIndex < holderCount) {
      const host = getHostName(nextIndex++);
      if (!(await runCheck(host))) throw new Error(`${host} did not pass.`);
    }
  };
  const startTime = performance.now();
  await Promise.all(Array.from({ length: limits.concurrentChecks }, runWorker));
  console.log(JSON.stringify({ ms: performance.now() - startTime, peakMb: process.resourceUsage().maxRSS / 1024 }));
}
