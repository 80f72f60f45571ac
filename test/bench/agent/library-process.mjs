import { createResolver } from "../../../dist/index.js";

// Runs the built library for a parent process, because Node reads NODE_EXTRA_CA_CERTS only at its start.
const { ISTO_HOME: home, ISTO_REGISTRY: registry } = process.env;
const resolver = createResolver({ home, registries: [registry], proxy: "environment" });

process.on("message", async ({ method, args }) => {
  const [startTime, startUsage] = [performance.now(), process.cpuUsage()];
  const result = await resolver[method](...args);
  const { user, system } = process.cpuUsage(startUsage);
  const [durationMs, peakMemoryMb] = [performance.now() - startTime, process.resourceUsage().maxRSS / 1024];
  process.send({ result, durationMs, cpuMs: (user + system) / 1000, peakMemoryMb });
});
process.on("disconnect", resolver.close);
