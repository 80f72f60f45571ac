import { cliPath, createTempDirectory, runIsto } from "../support/cli.ts";
import setup from "../support/global-setup.ts";
import { getSeededCode, seedWishes, serveSeededWishes } from "./agent/seed-wishes.ts";
import { startStdioServer } from "./agent/stdio-server.ts";
import { compareCosts, getMedian, measureMs, printRow } from "./measure.ts";

const teardown = await setup();
const { startTestNetwork } = await import("../support/test-network.ts");
const testNetwork = await startTestNetwork();
const holder = testNetwork.addHolder("www.holder.example");
const query = { country: "SK", category: "vehicle" };
const remotePath = `${import.meta.dirname}/../../node_modules/mcp-remote/dist/proxy.js`;

async function createProxyEnv(entries) {
  return {
    ...testNetwork.env,
    ISTO_REGISTRY: (await testNetwork.startMockRegistry(() => entries)).url,
    ISTO_HOME: createTempDirectory(),
  };
}

const proxyEnv = await createProxyEnv([holder.buildEntry()]);
const startIstoProxy = () => startStdioServer([cliPath, "proxy"], proxyEnv);
const startMcpRemote = () =>
  startStdioServer([remotePath, holder.url, "--enable-proxy", "--silent"], {
    ...testNetwork.env,
    MCP_REMOTE_CONFIG_DIR: createTempDirectory(),
  });

function compareFreshProcesses(readMetric) {
  const createMeasurement = (startServer) => async () => {
    const server = await startServer();
    const value = readMetric(server);
    await server.stop();
    return value;
  };
  return compareCosts({
    isto: createMeasurement(startIstoProxy),
    baseline: createMeasurement(startMcpRemote),
    pairCount: 7,
  });
}

const baselineName = "`mcp-remote`";
printRow({
  operation: "The proxy, from spawn to `tools/list`",
  baselineName,
  goal: "4x",
  ...(await compareFreshProcesses(({ startMs }) => startMs)),
});
printRow({
  operation: "The proxy's memory then",
  baselineName,
  unit: "MB",
  goal: "1.67x",
  ...(await compareFreshProcesses((server) => server.getMemoryMb())),
});

await runIsto(["prefer", query.country, query.category, holder.host], { env: proxyEnv });
const [proxy, remote] = [await startIstoProxy(), await startMcpRemote()];
const { intentCode } = await proxy.call("intent_publish_intent", { ...query, statement: "kombi do 9000 €" });
const measureForwardedCall = (server) => () => measureMs(() => server.call("intent_get_intent", { intentCode }), 200);
// Both reach the same holder through the same tunnel, so the difference is the delay that each adds.
const forwardedCallCosts = await compareCosts({
  isto: measureForwardedCall(proxy),
  baseline: measureForwardedCall(remote),
  pairCount: 7,
});
printRow({ operation: "A call forwarded by the proxy", baselineName, goal: "1x", ...forwardedCallCosts });
printRow({
  operation: "The proxy's memory after those calls",
  baselineName,
  unit: "MB",
  isto: proxy.getMemoryMb(),
  baseline: remote.getMemoryMb(),
});
await proxy.stop();

// The calls above repeat a recent status, which is not stored again. Here each call is the first for its wish in an hour.
serveSeededWishes(holder);
const seededProxy = await startStdioServer([cliPath, "proxy"], { ...proxyEnv, ISTO_HOME: seedWishes([holder], 1400) });
function measureFirstCall(server) {
  let index = 0;
  return () => measureMs(() => server.call("intent_get_intent", { intentCode: getSeededCode(index++) }), 200);
}
printRow({
  operation: "A forwarded call whose answer is stored durably",
  baselineName,
  ...(await compareCosts({ isto: measureFirstCall(seededProxy), baseline: measureFirstCall(remote), pairCount: 7 })),
});
await Promise.all([seededProxy.stop(), remote.stop()]);

const COUNTRIES = "SK CZ PL HU AT DE FR IT ES PT NL BE DK SE FI IE RO BG HR SI".split(" ");
for (const entryCount of [10, 10_000]) {
  const template = JSON.stringify(holder.buildEntry());
  const entries = Array.from({ length: entryCount }, (_, index) =>
    JSON.parse(
      template
        .replaceAll("holder.example", `holder${index}.example`)
        .replace('"SK"', `"${COUNTRIES[index % COUNTRIES.length]}"`),
    ),
  );
  const server = await startStdioServer([cliPath, "proxy"], await createProxyEnv(entries));
  const findHolders = () => server.call("registry_find_holders", query);
  const { holders } = await findHolders();
  const durationsMs = [];
  for (let round = 0; round < 5; round++) durationsMs.push(await measureMs(findHolders, 100));
  printRow({
    operation: `\`registry_find_holders\` through the proxy, ${entryCount} entries, ${holders.length} found`,
    isto: getMedian(durationsMs),
  });
  await server.stop();
}

await testNetwork.close();
teardown();
