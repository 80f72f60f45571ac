import { getMedian, printRow } from "../measure.ts";
import { startFarm } from "./farm.ts";
import { measureFirstSweep } from "./measure-first-sweep.ts";

const WARM_UP_HOLDER_COUNT = 500;

const OPERATIONS = {
  official: { measure: (farm) => farm.checkAll("official") },
  handshake: { label: "The lower bound: only a TLS handshake with", measure: (farm) => farm.checkAll("handshake") },
  check: { label: "Checking", measure: (farm) => farm.checkAll("isto") },
  sweep: { label: "A mirror's first sweep, stored and published, of", measure: measureFirstSweep },
};

/**
 * Compares the duration and peak memory of each operation in `goalByOperation` with checks by the official client.
 * Each round runs all of them back to back, and every other round reverses their order.
 */
export async function compareWithOfficialClient({ holderCount, roundCount, goalByOperation }) {
  const farm = await startFarm(holderCount);
  const names = ["official", ...Object.keys(goalByOperation)];
  const rounds = [];
  try {
    await farm.checkAll("isto", WARM_UP_HOLDER_COUNT);
    for (let index = 0; index < roundCount; index++) {
      const round = {};
      for (const name of index % 2 ? names.toReversed() : names) round[name] = await OPERATIONS[name].measure(farm);
      rounds.push(round);
    }
  } finally {
    farm.close();
  }

  const getSeconds = (name) => getMedian(rounds.map((round) => round[name].ms / 1000));
  const getPeakMb = (name) => Math.max(...rounds.map((round) => round[name].peakMb));
  for (const [name, goal] of Object.entries(goalByOperation)) {
    const operation = `${OPERATIONS[name].label} ${holderCount.toLocaleString("en")} holders`;
    const row = { operation, baselineName: "the official MCP client" };
    const ratio = getMedian(rounds.map((round) => round.official.ms / round[name].ms));
    printRow({ ...row, unit: "s", isto: getSeconds(name), baseline: getSeconds("official"), ratio, goal });
    printRow({
      ...row,
      operation: "Its peak memory",
      unit: "MB",
      isto: getPeakMb(name),
      baseline: getPeakMb("official"),
    });
  }
}
