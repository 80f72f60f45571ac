import assert from "node:assert";
import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { createResolver } from "../../dist/index.js";
import { serveOnLoopback } from "../../sandbox/loopback.ts";
import { CONSENT_LINK_TOOLS } from "../../schemas/rules/protocol.ts";
import { cliPath, createTempDirectory } from "../support/cli.ts";
import { compareCosts, getMedian, measureMs, printRow } from "./measure.ts";

const MARKETS = { SK: "sk", CZ: "cs", AT: "de", PL: "pl", HU: "hu", DE: "de", SI: "sl" };
const countries = Object.keys(MARKETS);
const queries = countries
  .slice(0, 4)
  .map((country, index) => ({ country, category: index % 2 ? "property" : "vehicle" }));

function buildEntry(index) {
  const id = `www.holder-${index}.example`;
  const entryCountries = [
    ...new Set([index, ...(index % 3 ? [] : [index >> 2])].map((position) => countries[position % countries.length])),
  ];
  const checkedAt = new Date(Date.now() - index * 1000).toISOString();
  const declared = {
    url: `https://${id}/mcp`,
    binding: "mcp",
    profiles: ["consent-link"],
    countries: entryCountries,
    categories: [index % 2 ? "property" : "vehicle"],
    languages: [...entryCountries.map((country) => MARKETS[country]), ...(index % 5 ? [] : ["en"])],
  };
  const status = index % 19 === 18 ? "unreachable" : "active";
  const observed = { status, checkedAt, lastOkAt: checkedAt, tools: CONSENT_LINK_TOOLS, serverName: `holder-${index}` };
  const operator = { name: `Držiteľ ${index} s. r. o.`, contact: `info@holder-${index}.example` };
  return { id, declared: { operator }, servers: [{ declared, observed }] };
}

const runNode = async (...args) =>
  JSON.parse((await promisify(execFile)(process.execPath, args, { maxBuffer: 2 ** 28 })).stdout);

function cycleQueries(findHolders) {
  let callIndex = 0;
  return () => findHolders(queries[callIndex++ % queries.length]);
}

async function measureMedianMs(operation) {
  const durations = [];
  for (let round = 0; round < 5; round++) durations.push(await measureMs(operation));
  return getMedian(durations);
}

// Both sides of each `isto find` row include this time, which NODE_EXTRA_CA_CERTS can double.
printRow({ operation: "Starting Node with no program", isto: await measureMedianMs(() => runNode("--print", "0")) });

for (const entryCount of [10, 10_000]) {
  const entries = Array.from({ length: entryCount }, (_, index) => buildEntry(index));
  const text = JSON.stringify({
    version: "0.2",
    generatedAt: new Date(),
    license: "CC-BY-4.0",
    attribution: "Benchmark",
    entries,
  });
  const server = await serveOnLoopback((_, response) => response.end(text));
  const [home, file] = [createTempDirectory(), join(createTempDirectory(), "registry.json")];
  writeFileSync(file, text);
  const resolver = createResolver({ registries: [server.url], home });
  const sizeLabel = `${entryCount.toLocaleString("en")} entries`;

  const refreshMs = await measureMedianMs(resolver.refresh);
  printRow({ operation: `\`refresh\`: fetch, read and cache, ${sizeLabel}`, isto: refreshMs });

  const parsedEntries = JSON.parse(text).entries;
  const filterParsedEntries = ({ country, category }) =>
    parsedEntries.filter(({ servers }) =>
      servers.some(
        ({ declared, observed }) =>
          observed.status === "active" &&
          declared.countries.includes(country) &&
          declared.categories.includes(category),
      ),
    );
  for (const query of queries)
    assert.equal((await resolver.find(query)).holders.length, filterParsedEntries(query).length);
  const measureMicroseconds = (findHolders) => async () =>
    1000 * (await measureMs(cycleQueries(findHolders), entryCount === 10 ? 20_000 : 1000));
  const warmCosts = await compareCosts({
    isto: measureMicroseconds(resolver.find),
    baseline: measureMicroseconds(filterParsedEntries),
  });
  printRow({
    operation: `\`find\` in a warm resolver, ${sizeLabel}`,
    baselineName: "filtering the parsed array",
    unit: "µs",
    goal: entryCount === 10 ? "" : "5x",
    ...warmCosts,
  });

  const runIstoFind = (homeDirectory = home) =>
    runNode(cliPath, "find", "SK", "vehicle", "--json", "--registry", server.url, "--home", homeDirectory);
  const coldMs = await measureMedianMs(() => runIstoFind(createTempDirectory()));
  printRow({ operation: `\`isto find\` with an empty cache, ${sizeLabel}`, isto: coldMs });

  const runBaselineFind = () => runNode(join(import.meta.dirname, "find-with-ajv.mjs"), file, "SK", "vehicle");
  await Promise.all([resolver.close(), server.close()]);
  assert.equal((await runIstoFind()).holders.length, (await runBaselineFind()).holders.length);
  const cachedCosts = await compareCosts({
    isto: () => measureMs(runIstoFind),
    baseline: () => measureMs(runBaselineFind),
    pairCount: 11,
  });
  printRow({
    operation: `\`isto find\` from the disk cache, ${sizeLabel}`,
    baselineName: "parse, Ajv and filter",
    goal: entryCount === 10 ? "2x" : "4x",
    ...cachedCosts,
  });
}
