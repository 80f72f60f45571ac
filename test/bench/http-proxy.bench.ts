import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { Pool } from "undici";
import { formatShellCommand } from "../../util/format-shell-command.ts";
import { cliPath, createTempDirectory } from "../support/cli.ts";
import { findFreePort } from "../support/free-port.ts";
import setup from "../support/global-setup.ts";
import { getHostHeaders, postStatelessCall, spawnHttpProxy } from "../support/resolver/proxy/http-proxy.ts";
import { compareCosts, measureMs, printRow } from "./measure.ts";

const ACTIVE_PERSON_COUNT = 4;
const MAX_ACTIVE_PERSON_COUNT = 40;
const IDLE_PERSON_COUNT = 1000;
const PUBLISHING_PERSON_COUNT = 60;
const CALLS_PER_SESSION = 300;
const ROUND_DURATION_MS = 1000;
/** Makes the proxy print its heap size after a full collection, on SIGWINCH. */
const HEAP_REPORTER = `process.on("SIGWINCH", () => {
  gc();
  const { heapUsed, external } = process.memoryUsage();
  console.log("heap", ++globalThis.reportCount, heapUsed + external);
}); globalThis.reportCount = 0;`;

const teardown = await setup();
const { startTestNetwork } = await import("../support/test-network.ts");
const testNetwork = await startTestNetwork();
const holder = testNetwork.addHolder("www.holder.example");
const registry = await testNetwork.startMockRegistry(() => [holder.buildEntry()]);
const query = { country: "SK", category: "vehicle" };
const createEnv = () => ({ ...testNetwork.env, ISTO_REGISTRY: registry.url, ISTO_HOME: createTempDirectory() });
const mapConcurrently = (count, operation) => pLimit(ACTIVE_PERSON_COUNT).map([...Array(count).keys()], operation);

/** In its stateful mode it starts one stdio proxy for each session, which is what keeps people apart. */
async function startSupergateway() {
  const port = await findFreePort();
  const args = [
    `${import.meta.dirname}/../../node_modules/supergateway/dist/index.js`,
    ...["--stdio", formatShellCommand([process.execPath, cliPath, "proxy"]), "--outputTransport", "streamableHttp"],
    ...[
      "--stateful",
      "--host",
      "127.0.0.1",
      "--port",
      String(port),
      "--logLevel",
      "none",
      "--healthEndpoint",
      "/healthz",
    ],
  ];
  const child = spawn(process.execPath, args, {
    env: { ...process.env, ...createEnv() },
    stdio: ["pipe", "ignore", "inherit"],
  });
  const origin = `http://127.0.0.1:${port}`;
  while (!(await fetch(`${origin}/healthz`).catch(() => undefined))) {
    if (child.exitCode !== null) throw new Error(`supergateway exited with code ${child.exitCode}.`);
    await sleep(100);
  }
  return { child, pool: new Pool(origin), stop: () => child.kill() && once(child, "exit") };
}

async function startIstoProxy() {
  const NODE_OPTIONS = `--expose-gc --import data:text/javascript,${encodeURIComponent(HEAP_REPORTER)}`;
  const proxy = await spawnHttpProxy({ env: { ...createEnv(), NODE_OPTIONS } }, ["--rate-limit", "100000000"]);
  return { ...proxy, pool: new Pool(new URL(proxy.url).origin) };
}

/** Uses no client library, whose own cost would hide the difference. Resolves to a function that makes one call. */
async function openSession({ pool }, person) {
  const headers = {
    ...getHostHeaders(person),
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
  };
  async function postMessage(message) {
    const body = JSON.stringify({ jsonrpc: "2.0", ...message });
    const response = await pool.request({ path: "/mcp", method: "POST", headers, body });
    headers["mcp-session-id"] ??= response.headers["mcp-session-id"];
    return response.body.text();
  }
  const clientInfo = { name: "bench", version: "1" };
  await postMessage({
    id: 0,
    method: "initialize",
    params: { protocolVersion: "2025-11-25", capabilities: {}, clientInfo },
  });
  await postMessage({ method: "notifications/initialized" });
  let id = 0;
  const findHolders = async () => {
    const text = await postMessage({
      id: ++id,
      method: "tools/call",
      params: { name: "registry_find_holders", arguments: query },
    });
    if (!text.includes(holder.host)) throw new Error(`registry_find_holders failed: ${text}`);
  };
  await findHolders();
  return findHolders;
}

/** The inverse of the calls per second, with all sessions calling at once. */
async function measureMsPerCall(sessions) {
  const startTime = performance.now();
  let callCount = 0;
  const callRepeatedly = async (callTool) => {
    for (; performance.now() - startTime < ROUND_DURATION_MS; callCount++) await callTool();
  };
  await Promise.all(sessions.map(callRepeatedly));
  return (performance.now() - startTime) / callCount;
}

/** A process and its descendants. */
function listProcessTree(rootPid) {
  const lines = execFileSync("ps", ["-A", "-o", "pid=,ppid=,rss="], { encoding: "utf8" }).trim().split("\n");
  const rows = lines.map((line) => line.trim().split(/\s+/).map(Number));
  const collectDescendants = (targetPid) =>
    rows.flatMap(([pid, parentPid, rssKb]) =>
      pid === targetPid ? [{ pid, rssKb }] : parentPid === targetPid ? collectDescendants(pid) : [],
    );
  return collectDescendants(rootPid);
}

const measureRssKb = (rootPid) => listProcessTree(rootPid).reduce((sum, { rssKb }) => sum + rssKb, 0);

/** Linux only: `utime` plus `stime`, which count ticks of 10 ms. */
function measureCpuMs(rootPid) {
  return listProcessTree(rootPid)
    .flatMap(({ pid }) => readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11, 13))
    .reduce((sum, tickCount) => sum + 10 * Number(tickCount), 0);
}

/** Unlike the calls per second, this does not depend on how many cores the server's processes get. */
async function measureCpuMsPerCall({ child }, sessions) {
  const startMs = measureCpuMs(child.pid);
  await Promise.all(sessions.map((callTool) => measureMs(callTool, CALLS_PER_SESSION)));
  return (measureCpuMs(child.pid) - startMs) / (sessions.length * CALLS_PER_SESSION);
}

let heapReportCount = 0;
async function measureHeapKb({ child, waitForOutput }) {
  child.kill("SIGWINCH");
  return Number((await waitForOutput(new RegExp(`heap ${++heapReportCount} (\\d+)\\n`)))[1]) / 1024;
}

async function publishThroughForm({ url }, person) {
  const params = { name: "intent_publish_intent", arguments: { ...query, statement: `kombi pre ${person}` } };
  const { requestState } = await postStatelessCall(url, getHostHeaders(person), params);
  const inputResponses = { holder: { action: "accept", content: { holder: holder.url } } };
  const { structuredContent } = await postStatelessCall(url, getHostHeaders(person), {
    ...params,
    requestState,
    inputResponses,
  });
  if (structuredContent.outcome !== "published") throw new Error(`The publish failed: ${structuredContent.message}`);
}

const servers = await Promise.all([startIstoProxy(), startSupergateway()]);
const [isto, baseline] = servers;
const baselineName = "`supergateway` around the stdio proxy";
try {
  const baselineStartKb = measureRssKb(baseline.child.pid);
  const [istoSessions, baselineSessions] = await Promise.all(
    servers.map((server) => mapConcurrently(ACTIVE_PERSON_COUNT, (index) => openSession(server, `active-${index}`))),
  );
  const baselineKb = (measureRssKb(baseline.child.pid) - baselineStartKb) / ACTIVE_PERSON_COUNT;

  const rounds = { isto: () => measureMsPerCall(istoSessions), baseline: () => measureMsPerCall(baselineSessions) };
  // Warms up the JIT compiler on both sides.
  await Promise.all([...istoSessions, ...baselineSessions].map((callTool) => measureMs(callTool, CALLS_PER_SESSION)));
  const costs = await compareCosts(rounds);
  printRow({
    operation: `The HTTP proxy, \`registry_find_holders\` by ${ACTIVE_PERSON_COUNT} people at once`,
    ...{ isto: 1000 / costs.isto, baseline: 1000 / costs.baseline, ratio: costs.ratio },
    ...{ unit: "calls/s", baselineName, goal: "3x" },
  });

  // The baseline would need 90 MB for each person, so the comparison is with this proxy's own smaller load.
  const manySessions = await mapConcurrently(MAX_ACTIVE_PERSON_COUNT, (index) => openSession(isto, `many-${index}`));
  const scaledCosts = await compareCosts({ isto: () => measureMsPerCall(manySessions), baseline: rounds.isto });
  printRow({
    operation: `The same by ${MAX_ACTIVE_PERSON_COUNT} people at once`,
    ...{ isto: 1000 / scaledCosts.isto, baseline: 1000 / scaledCosts.baseline, ratio: scaledCosts.ratio },
    ...{ unit: "calls/s", baselineName: `By ${ACTIVE_PERSON_COUNT}`, goal: "1x" },
  });

  if (process.platform === "linux") {
    const cpuCosts = await compareCosts({
      isto: () => measureCpuMsPerCall(isto, istoSessions),
      baseline: () => measureCpuMsPerCall(baseline, baselineSessions),
      pairCount: 1,
    });
    printRow({ operation: "The HTTP proxy, CPU time for each of those calls", baselineName, ...cpuCosts });
  }

  const istoStartKb = measureRssKb(isto.child.pid);
  await mapConcurrently(IDLE_PERSON_COUNT, (index) => openSession(isto, `idle-${index}`));
  printRow({
    operation: "The HTTP proxy, resident memory for each idle person",
    isto: (measureRssKb(isto.child.pid) - istoStartKb) / IDLE_PERSON_COUNT,
    ...{ unit: "KB", baselineName, baseline: baselineKb, goal: "under 100 KB" },
  });

  await mapConcurrently(2 * ACTIVE_PERSON_COUNT, (index) => publishThroughForm(isto, `warm-up-${index}`));
  const heapStartKb = await measureHeapKb(isto);
  await mapConcurrently(PUBLISHING_PERSON_COUNT, (index) => publishThroughForm(isto, `publishing-${index}`));
  printRow({
    operation: "The HTTP proxy, heap for each idle person who has just published",
    isto: ((await measureHeapKb(isto)) - heapStartKb) / PUBLISHING_PERSON_COUNT,
    ...{ unit: "KB", goal: "under 100 KB" },
  });
} finally {
  await Promise.all(servers.map(({ pool, stop }) => pool.close().then(() => stop())));
  await testNetwork.close();
  teardown();
}
