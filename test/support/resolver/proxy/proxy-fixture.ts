import { onTestFinished } from "vitest";
import { createResolver } from "../../../../resolver/resolver.ts";
import { createTools } from "../../../../resolver/tools/create-tools.ts";
import { createTempDirectory } from "../../cli.ts";
import { startTestNetwork } from "../../test-network.ts";

export const WISH_ARGUMENTS = {
  country: "SK",
  category: "vehicle",
  statement: "Octavia combi 2018-2022, do 150 000 km, max 15 000 €",
};

/** Digits that may be a price or a Czech mobile number. */
export const AMBIGUOUS_WISH_ARGUMENTS = {
  country: "CZ",
  category: "vehicle",
  statement: "činžovní dům do 725 500 000 Kč",
};

export const isPublishRequest = ({ message }) => message?.params?.name === "intent_publish_intent";

/** Two holders, their registry and an empty home directory. All are removed when the test ends. */
export async function startProxyFixture() {
  const testNetwork = await startTestNetwork();
  onTestFinished(() => testNetwork.close());
  const holders = [
    testNetwork.addHolder("www.alfa.example", { operator: "Alfa", countries: ["SK", "CZ"] }),
    testNetwork.addHolder("beta.example", { operator: "Beta" }),
  ];
  const registry = await testNetwork.startMockRegistry(() => holders.map((holder) => holder.buildEntry()));
  const home = createTempDirectory();

  function openResolver(options = {}) {
    const resolver = createResolver({ registries: [registry.url], home, proxy: testNetwork.proxyUrl, ...options });
    onTestFinished(() => resolver.close());
    return resolver;
  }

  /** Each call creates another instance on the same home directory. */
  function openTools(toolsOptions = {}, resolverOptions = {}) {
    const resolver = openResolver(resolverOptions);
    const tools = createTools(resolver, toolsOptions);
    onTestFinished(() => tools.close());
    return { ...tools, resolver };
  }

  return {
    testNetwork,
    holders,
    alfaHolder: holders[0],
    betaHolder: holders[1],
    registry,
    home,
    env: { ...testNetwork.env, ISTO_REGISTRY: registry.url, ISTO_HOME: home },
    getHolderRequests: () => holders.flatMap((holder) => holder.receivedRequests),
    openResolver,
    openTools,
  };
}

/** Makes `holder` defer its answer to each matching request. Returns the function that releases the answers. */
export function deferAnswers(holder, predicate = isPublishRequest) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  holder.intercept = async (receivedRequest, _response, respond) => {
    if (predicate(receivedRequest)) await released;
    return respond();
  };
  onTestFinished(() => release());
  return release;
}

/** Makes `holder` answer each call of `toolName` with `result`, without running the tool. */
export function stubToolResult(holder, toolName, result) {
  holder.intercept = ({ message }, response, respond) => {
    if (message?.params?.name !== toolName) return respond();
    response.writeHead(200, { "content-type": "application/json" });
    response.end(JSON.stringify({ jsonrpc: "2.0", id: message.id, result }));
  };
}

export function dropPublishRequests(holder) {
  holder.intercept = (receivedRequest, response, respond) =>
    isPublishRequest(receivedRequest) ? response.destroy() : respond();
}
