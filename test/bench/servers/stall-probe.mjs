import { monitorEventLoopDelay } from "node:perf_hooks";

// Preloaded into a measured process. On SIGURG, it prints the longest event loop delay since the previous signal.
const histogram = monitorEventLoopDelay({ resolution: 1 });
histogram.enable();
let reportIndex = 0;
process.on("SIGURG", () => {
  console.error(`stall ${reportIndex++}: ${histogram.max / 1e6} ms`);
  histogram.reset();
});
