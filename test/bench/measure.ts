export function getMedian(values) {
  const sortedValues = values.toSorted((a, b) => a - b);
  const middle = sortedValues.length >> 1;
  return sortedValues.length % 2 ? sortedValues[middle] : (sortedValues[middle - 1] + sortedValues[middle]) / 2;
}

/** The mean duration of `operation` in milliseconds, over `callCount` sequential calls. */
export async function measureMs(operation, callCount = 1) {
  const startTime = performance.now();
  for (let index = 0; index < callCount; index++) await operation();
  return (performance.now() - startTime) / callCount;
}

/**
 * Runs `isto` and `baseline` in pairs and alternates their order, so that drift in the machine's speed affects both.
 * Each resolves to a cost, where lower is better. `ratio` is the median of baseline ÷ isto over the pairs.
 */
export async function compareCosts({ isto, baseline, pairCount = 5 }) {
  const costs = [];
  for (let index = 0; index < pairCount; index++) {
    const cost = {};
    for (const [side, measureCost] of Object.entries(index % 2 ? { baseline, isto } : { isto, baseline })) {
      cost[side] = await measureCost();
    }
    costs.push(cost);
  }
  return {
    isto: getMedian(costs.map((cost) => cost.isto)),
    baseline: getMedian(costs.map((cost) => cost.baseline)),
    ratio: getMedian(costs.map((cost) => cost.baseline / cost.isto)),
  };
}

const formatCost = (value, unit) => (value === undefined ? "" : `${Number(value.toPrecision(3))} ${unit}`);

/** Prints one row of a table in docs/performance.md. `baselineName`, `baseline`, `ratio` and `goal` are optional. */
export function printRow({ operation, isto, unit = "ms", baselineName = "", baseline, ratio, goal = "" }) {
  const formattedRatio = ratio ? `${ratio.toFixed(2)}x` : "";
  const cells = [operation, formatCost(isto, unit), baselineName, formatCost(baseline, unit), formattedRatio, goal];
  console.log(`| ${cells.join(" | ")} |`);
}
