import { execFile, fork, spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { createTempDirectory } from "../support/cli.ts";
import { findFreePort } from "../support/free-port.ts";
import { compareCosts, printRow } from "./measure.ts";
import { seedDataDirectory, startRegistry } from "./servers/seeded-registry.ts";

// Needs wrk and nginx on PATH: a client written in Node would be slower than the servers that it measures.
const directory = createTempDirectory();

/** Microseconds per request, with 16 connections for one second. */
async function measureWithWrk(url, ...args) {
  const { stdout } = await promisify(execFile)("wrk", ["-t1", "-c16", "-d1s", ...args, url]);
  if (stdout.includes("Non-2xx")) throw new Error(`${url} answered with errors:\n${stdout}`);
  return 1e6 / Number(stdout.match(/Requests\/sec:\s+([\d.]+)/)[1]);
}

const luaScriptPath = join(directory, "calls.lua");
writeFileSync(
  luaScriptPath,
  `local countries, callIndex = {"SK", "CZ", "AT", "HU", "PL"}, 0
local headers = {["Content-Type"] = "application/json", ["Accept"] = "application/json, text/event-stream", ["MCP-Protocol-Version"] = "2025-11-25"}
request = function()
  callIndex = callIndex + 1
  return wrk.format("POST", nil, headers, '{"jsonrpc":"2.0","id":' .. callIndex .. ',"method":"tools/call","params":{"name":"registry_find_holders","arguments":{"country":"' .. countries[callIndex % 5 + 1] .. '","category":"vehicle"}}}')
end`,
);

async function startNginx() {
  const port = await findFreePort();
  const tempPaths = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
    .map((name) => `${name}_temp_path ${directory};`)
    .join(" ");
  const httpConfig = `access_log off; sendfile on; keepalive_requests 1000000; ${tempPaths} server { listen 127.0.0.1:${port}; root ${directory}; }`;
  writeFileSync(
    join(directory, "nginx.conf"),
    `daemon off; master_process off; pid ${directory}/pid; events {} http { ${httpConfig} }`,
  );
  const child = spawn("nginx", ["-e", "stderr", "-c", join(directory, "nginx.conf")], { stdio: "inherit" });
  await sleep(500);
  return { url: `http://127.0.0.1:${port}`, child };
}

for (const entryCount of [10, 10_000]) {
  const registryServer = await startRegistry(await seedDataDirectory(entryCount));
  const file = join(directory, "registry.json");
  const response = await fetch(`${registryServer.url}/registry.json`);
  writeFileSync(file, await response.text());
  const headers = [...response.headers].filter(([name]) => !/^(content-|connection|date|keep-alive)/.test(name));
  const child = fork(join(import.meta.dirname, "servers/registry-baselines.ts"), [
    file,
    JSON.stringify(Object.fromEntries(headers)),
  ]);
  const [baselineUrls] = await once(child, "message");
  const nginx = await startNginx();
  const sizeLabel = `${entryCount.toLocaleString("en")} entries`;

  async function printResult(operation, baselineName, goal, isto, baseline) {
    await isto();
    await baseline();
    printRow({
      operation: `${operation}, ${sizeLabel}`,
      baselineName,
      goal,
      unit: "µs",
      ...(await compareCosts({ isto, baseline, pairCount: goal ? 7 : 3 })),
    });
  }
  const measureFullResponse = (origin) => () => measureWithWrk(`${origin}/registry.json`);
  const measureNotModified = (origin) => async () => {
    const { headers } = await fetch(`${origin}/registry.json`, { method: "HEAD" });
    return measureWithWrk(`${origin}/registry.json`, "-H", `If-None-Match: ${headers.get("etag")}`);
  };
  const measureFind = (origin) => () => measureWithWrk(`${origin}/mcp`, "-s", luaScriptPath);
  try {
    await printResult(
      "`registry_find_holders` over HTTP",
      "the official SDK, filtering an array",
      entryCount === 10 ? "8x" : "50x",
      measureFind(registryServer.url),
      measureFind(baselineUrls.sdk),
    );
    for (const [operation, createMeasurement] of [
      ["`registry.json`", measureFullResponse],
      ["`registry.json` as 304", measureNotModified],
    ]) {
      for (const [baselineName, goal, origin] of [
        ["a bare Fastify route", "0.9x", baselineUrls.fastify],
        ["a Fastify route with the same headers", "", `${baselineUrls.fastify}/same-headers`],
        ["nginx", "", nginx.url],
      ]) {
        await printResult(
          operation,
          baselineName,
          goal,
          createMeasurement(registryServer.url),
          createMeasurement(origin),
        );
      }
    }
    for (const [operation, path] of [
      ["The list page, filtered", "/registry/?country=SK"],
      ["A host's page", "/registry/hosts/holder-1.home.arpa"],
    ]) {
      printRow({
        operation: `${operation}, ${sizeLabel}`,
        unit: "µs",
        isto: await measureWithWrk(`${registryServer.url}${path}`),
      });
    }
  } finally {
    child.disconnect();
    nginx.child.kill();
    await registryServer.stop();
  }
}
