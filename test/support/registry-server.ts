import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { Command } from "@commander-js/extra-typings";
import { decodeJwt } from "jose";
import { pino } from "pino";
import { declareServeCommand } from "../../cli/registry/commands.ts";
import { createTempDirectory, runIsto, startIsto } from "./cli.ts";
import { TERMS } from "./test-network.ts";

/** Short enough for background tasks to notice `clock.advance()` promptly. */
const TEST_TIMINGS = {
  maxSleepMs: 50,
  pollIntervalMs: 50,
  publishDelayMs: 10,
  retryDelayMs: 100,
  syncThrottleMs: 10,
  shutdownTimeoutMs: 200,
};

/** A clock that runs in real time and can be moved. */
export function createTestClock() {
  let offsetMs = 0;
  return {
    now: () => Date.now() + offsetMs,
    advance(durationMs) {
      offsetMs += durationMs;
    },
  };
}

/** Spawns the built `isto serve` on the test network. `args` override the default arguments. */
export async function startRegistryServer(
  testNetwork,
  args = [],
  { dataDirectory = createTempDirectory(), port = 0, env = {} } = {},
) {
  const server = startIsto(["serve", ...buildArguments(testNetwork, dataDirectory, port), ...args], { env });
  const [line] = await server.waitForOutput(/^.*"msg":"listening".*$/m);
  const getLogs = () =>
    server.output.stdout
      .split("\n")
      .filter(Boolean)
      .map((text) => JSON.parse(text));
  return {
    ...server,
    ...createRegistryClient(JSON.parse(line), dataDirectory),
    getLogs,
    runAdminCli: (...adminArgs) => runIsto(["admin", ...adminArgs, "--data", dataDirectory]),
  };
}

/**
 * Runs the same server in this process, on real sockets, with no build. `options` override the parsed flags
 * (so durations may be under a second), and `timings` override `DEFAULT_TIMINGS`.
 */
export async function startRegistryApp(
  testNetwork,
  args = [],
  { dataDirectory = createTempDirectory(), port = 0, clock = createTestClock(), options = {}, timings = {} } = {},
) {
  const { launchRegistry } = await import("../../mirror/launch-registry.ts");
  const command = declareServeCommand(new Command().exitOverride());
  command.parse([...buildArguments(testNetwork, dataDirectory, port), ...args], { from: "user" });
  const logs = [];
  const logger = pino(
    { base: undefined, formatters: { level: (level) => ({ level }) } },
    { write: (line) => void logs.push(JSON.parse(line)) },
  );
  const registry = await launchRegistry(
    { ...command.opts(), ...options },
    { clock, logger, timings: { ...TEST_TIMINGS, ...timings } },
  );
  return { ...registry, ...createRegistryClient(registry, dataDirectory), clock, getLogs: () => logs };
}

function buildArguments({ proxyUrl }, dataDirectory, port) {
  return [
    "--port",
    `${port}`,
    "--data",
    dataDirectory,
    "--terms",
    TERMS,
    "--mcp-registry",
    "off",
    "--outbound-proxy",
    proxyUrl,
  ];
}

function createRegistryClient({ url, adminUrl }, dataDirectory) {
  const get = (path, headers = {}) => fetch(`${url}${path}`, { headers });
  const getRegistry = async () => (await get("/registry.json")).json();
  const getReport = async () => (await get("/report.json")).json();
  const getEntry = async (host) => (await getRegistry()).entries?.find(({ id }) => id === host);
  return {
    url,
    adminUrl,
    dataDirectory,
    port: Number(new URL(url).port),
    get,
    getRegistry,
    getReport,
    getEntry,
    getSequence: async () => decodeJwt(await (await get("/registry.jws")).text()).sequence,
    getHosts: async () => (await getRegistry()).entries?.map(({ id }) => id),
    getStatus: async (host) => (await getEntry(host))?.servers[0].observed.status,
    getVerdict: async (host) => (await getReport()).hosts.find(({ id }) => id === host),
    submit: (host, headers = {}) => postJson(`${url}/registry/v0/submit`, { host }, headers),
    /** Calls an admin command over HTTP. `body` holds other request fields, such as `reason`. */
    async callAdmin(name, args = [], body = {}) {
      const { token } = JSON.parse(await readFile(join(dataDirectory, "admin.json"), "utf8"));
      return postJson(`${adminUrl}/admin/${name}`, { args, ...body }, { authorization: `Bearer ${token}` });
    },
  };
}

async function postJson(url, body, headers) {
  const response = await fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json", ...headers },
    body: JSON.stringify(body),
  });
  return { status: response.status, headers: response.headers, body: await response.json() };
}
