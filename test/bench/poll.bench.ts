import setup from "../support/global-setup.ts";
import { seedWishes, serveSeededWishes } from "./agent/seed-wishes.ts";
import { startLibrary } from "./agent/start-library.ts";
import { printRow } from "./measure.ts";

const HOLDER_COUNT = 10;

const teardown = await setup();
const { startTestNetwork } = await import("../support/test-network.ts");
const testNetwork = await startTestNetwork();
const holders = Array.from({ length: HOLDER_COUNT }, (_, index) =>
  serveSeededWishes(testNetwork.addHolder(`www.holder${index}.example`)),
);
const registry = await testNetwork.startMockRegistry(() => holders.map((holder) => holder.buildEntry()));

for (const wishCount of [1000, 10_000]) {
  const home = seedWishes(holders, wishCount);
  const library = startLibrary({ ...testNetwork.env, ISTO_REGISTRY: registry.url, ISTO_HOME: home });
  for (const [description, expectedCount] of Object.entries({ "all due": wishCount, "none due": 0 })) {
    const { result, durationMs, cpuMs, peakMemoryMb } = await library.call("pollMatches", { background: true });
    const matchCount = result.flatMap(({ matches }) => matches).length;
    if (matchCount !== expectedCount) throw new Error(`Expected ${expectedCount} matches; received ${matchCount}.`);
    const operation = `A background poll of ${wishCount} open wishes at ${HOLDER_COUNT} holders, ${description}`;
    printRow({ operation, isto: durationMs });
    printRow({ operation: "Its CPU time", isto: cpuMs });
    if (expectedCount > 0) printRow({ operation: "Its peak memory", isto: peakMemoryMb, unit: "MB" });
  }
  await library.stop();
}

await testNetwork.close();
teardown();
