import assert from "node:assert";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { serveOnLoopback } from "../../sandbox/loopback.ts";
import { createTempDirectory, runIsto, startIsto } from "../support/cli.ts";
import { startMockWitness } from "../support/mirror/log/mock-witness.ts";
import { printRow } from "./measure.ts";
import { seedDataDirectory, startRegistry } from "./servers/seeded-registry.ts";

const PROBE_URL = new URL("servers/stall-probe.mjs", import.meta.url);
const UNDICI_URL = import.meta.resolve("undici");

/** Starts `isto` with the probe. `takeStallMs` resolves to the longest stall since its previous call. */
function startProbedIsto(args, preloadUrls = []) {
  const nodeOptions = [PROBE_URL, ...preloadUrls].map((url) => `--import=${url}`).join(" ");
  const command = startIsto(args, { env: { NODE_OPTIONS: nodeOptions } });
  let reportIndex = 0;
  return {
    ...command,
    async takeStallMs() {
      command.child.kill("SIGURG");
      const [, stallMs] = await command.waitForOutput(new RegExp(`stall ${reportIndex++}: (\\S+) ms`));
      // The histogram does not record the first interval after a reset.
      await sleep(10);
      return Number(stallMs);
    },
    getPeakMemoryMb: () => readFileSync(`/proc/${command.child.pid}/status`, "utf8").match(/VmHWM:\s+(\d+)/)[1] / 1024,
  };
}

/** The first `registry_find_holders` of a new stdio proxy, including the modules that it loads. */
async function measureProxy(address, home, preloadUrls) {
  const proxy = startProbedIsto(["proxy", "--registry", address, "--home", home], preloadUrls);
  const send = (message) => proxy.child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  async function request(id, method, params) {
    send({ id, method, params });
    const [line] = await proxy.waitForOutput(new RegExp(`^.*"id":"${id}".*}$`, "m"));
    return JSON.parse(line).result;
  }
  const clientInfo = { name: "bench", version: "1" };
  await request("start", "initialize", { protocolVersion: "2025-11-25", capabilities: {}, clientInfo });
  send({ method: "notifications/initialized" });
  await request("list", "tools/list", {});
  await proxy.takeStallMs();
  const call = { name: "registry_find_holders", arguments: { country: "SK", category: "vehicle" } };
  assert.equal((await request("find", "tools/call", call)).structuredContent.outcome, "found");
  const costs = { stallMs: await proxy.takeStallMs(), memoryMb: proxy.getPeakMemoryMb() };
  await proxy.stop();
  return costs;
}

/** A new mirror, from when it listens until it has stored every claim. */
async function measureMirror(address) {
  // A proxy that never answers keeps the mirror's checks out of the figures.
  const outboundProxy = createServer((socket) => socket.on("error", () => {}).unref()).unref();
  await once(outboundProxy.listen(0, "127.0.0.1"), "listening");
  const mirror = startProbedIsto([
    ...["serve", "--port", "0", "--data", createTempDirectory(), "--mcp-registry", "off"],
    ...["--upstream", address, "--outbound-proxy", `127.0.0.1:${outboundProxy.address().port}`],
  ]);
  await mirror.waitForOutput(/"msg":"listening"/);
  await mirror.takeStallMs();
  await mirror.waitForOutput(/first sweep is under way/);
  const costs = { stallMs: await mirror.takeStallMs(), memoryMb: mirror.getPeakMemoryMb() };
  await mirror.stop();
  return costs;
}

/** Starts a registry of `size` holders, and resolves once a witness has cosigned its list. */
async function startWitnessedRegistry(size) {
  let witnessServer;
  async function serveHttp(listener) {
    witnessServer = await serveOnLoopback(listener);
    return witnessServer.url;
  }
  const witness = await startMockWitness({ serveHttp }, "witness.example");
  const registry = await startRegistry(await seedDataDirectory(size), witness.args);
  while (!(await (await fetch(`${registry.url}/log/checkpoint`)).text()).includes("witness.example")) await sleep(50);
  const pin = (await runIsto(["admin", "pin", "--data", registry.dataDirectory])).stdout.trim();
  return { url: registry.url, pin, stop: () => Promise.all([registry.stop(), witnessServer.close()]) };
}

for (const size of [10, 10_000, 50_000]) {
  function printCosts(description, { stallMs, memoryMb }, memoryGoal) {
    const operation = `${description}, ${size.toLocaleString("en")} entries`;
    printRow({ operation: `${operation}: longest stall`, isto: stallMs, goal: "50 ms" });
    printRow({ operation: `${operation}: peak memory`, isto: memoryMb, unit: "MB", goal: memoryGoal });
  }

  const { url, pin, stop } = await startWitnessedRegistry(size);
  const keyPin = pin.split("&")[0];
  // Loading undici is one long stall at any size, which would hide those that the list causes.
  printCosts("The proxy loads undici and downloads the list", await measureProxy(url, createTempDirectory()), "150 MB");
  for (const [name, address] of Object.entries({ unpinned: url, pinned: keyPin, witnessed: pin })) {
    const home = createTempDirectory();
    const downloadCosts = await measureProxy(address, home, [UNDICI_URL]);
    printCosts(`The proxy downloads the list (${name}) with undici already loaded`, downloadCosts, "150 MB");
    printCosts(`The proxy reads its disk cache (${name})`, await measureProxy(address, home), "150 MB");
  }
  printCosts("A new mirror reads its pinned upstream", await measureMirror(keyPin), "300 MB");
  await stop();
}
