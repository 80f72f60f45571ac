import { setTimeout as sleep } from "node:timers/promises";
import { createTempDirectory, startIsto } from "../../support/cli.ts";

const PRINT_PEAK_MEMORY_SCRIPT = 'process.on("exit", () => console.error("peak", process.resourceUsage().maxRSS))';

/** From starting a new mirror of the farm until its registry.json has every holder active: `{ ms, peakMb }`. */
export async function measureFirstSweep({ size, proxyUrl, registryUrl }) {
  const flags = ["--upstream", registryUrl, "--outbound-proxy", proxyUrl, "--mcp-registry", "off"];
  const env = {
    NODE_OPTIONS: `${process.env.NODE_OPTIONS ?? ""} --import=data:text/javascript,${encodeURI(PRINT_PEAK_MEMORY_SCRIPT)}`,
  };
  const startTime = performance.now();
  const mirror = startIsto(["serve", "--port", "0", "--data", createTempDirectory(), ...flags], { env });
  const [line] = await mirror.waitForOutput(/^.*"msg":"listening".*$/m);
  const registryJson = await waitUntilServed(`${JSON.parse(line).url}/registry.json`);
  const ms = performance.now() - startTime;
  const { stderr } = await mirror.stop();
  const activeCount = JSON.parse(registryJson).entries.filter(
    ({ servers }) => servers[0].observed.status === "active",
  ).length;
  if (activeCount !== size) throw new Error(`The mirror published ${activeCount} of ${size} holders as active.`);
  return { ms, peakMb: stderr.match(/peak (\d+)/)[1] / 1024 };
}

async function waitUntilServed(url) {
  for (; ; await sleep(100)) {
    const response = await fetch(url);
    const text = await response.text();
    if (response.ok) return text;
  }
}
