import { cliPath, runIsto } from "../support/cli.ts";
import setup from "../support/global-setup.ts";
import { getSeededCode, QUERY, seedWishes, serveSeededWishes } from "./agent/seed-wishes.ts";
import { startLibrary } from "./agent/start-library.ts";
import { startStdioServer } from "./agent/stdio-server.ts";
import { compareCosts, measureMs, printRow } from "./measure.ts";

const [SMALL_WISH_COUNT, LARGE_WISH_COUNT] = [5, 5000];
const CALLS_PER_ROUND = 5;

const teardown = await setup();
const { startTestNetwork } = await import("../support/test-network.ts");
const testNetwork = await startTestNetwork();
const holder = serveSeededWishes(testNetwork.addHolder("www.holder.example"));
const registry = await testNetwork.startMockRegistry(() => [holder.buildEntry()]);

let publishCount = 0;
const createWish = () => ({ statement: `Kombi do ${3000 + publishCount++} €` });
let callCount = 0;
const getNextCode = () => getSeededCode(callCount++ % SMALL_WISH_COUNT);

function assertPublished(state) {
  if (state !== "published") throw new Error(`The publish ended as ${state}.`);
}

async function openLibrary(env) {
  const { call, stop } = startLibrary(env);
  const [listedHolder] = (await call("find", QUERY)).result.holders;
  return {
    stop,
    publish: async () => assertPublished((await call("send", listedHolder, QUERY, createWish())).result.state),
    get: () => call("getIntent", getNextCode()),
    "list matches": () => call("listMatches", getNextCode()),
    withdraw: () => call("withdraw", getNextCode()),
  };
}

async function openProxy(env) {
  await runIsto(["prefer", QUERY.country, QUERY.category, holder.host], { env });
  const { call, stop } = await startStdioServer([cliPath, "proxy"], env);
  return {
    stop,
    publish: async () => assertPublished((await call("intent_publish_intent", { ...QUERY, ...createWish() })).outcome),
    get: () => call("intent_get_intent", { intentCode: getNextCode() }),
    "list matches": () => call("intent_list_matches", { intentCode: getNextCode() }),
    withdraw: () => call("intent_withdraw_intent", { intentCode: getNextCode() }),
  };
}

for (const [interfaceName, open] of Object.entries({ "The library": openLibrary, "The stdio proxy": openProxy })) {
  const [small, large] = await Promise.all(
    [SMALL_WISH_COUNT, LARGE_WISH_COUNT].map((wishCount) =>
      open({ ...testNetwork.env, ISTO_REGISTRY: registry.url, ISTO_HOME: seedWishes([holder], wishCount) }),
    ),
  );
  // The publishes are last, because each adds a wish.
  for (const operation of ["get", "list matches", "withdraw", "publish"]) {
    const measureSide = (side) => () => measureMs(side[operation], CALLS_PER_ROUND);
    printRow({
      operation: `${interfaceName}: ${operation}, with ${LARGE_WISH_COUNT} saved wishes`,
      baselineName: `With ${SMALL_WISH_COUNT}`,
      goal: "1x",
      ...(await compareCosts({ isto: measureSide(large), baseline: measureSide(small), pairCount: 11 })),
    });
  }
  await Promise.all([small.stop(), large.stop()]);
}

await testNetwork.close();
teardown();
