import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, onTestFinished } from "vitest";
import { createResolver } from "../../../../resolver/index.ts";
import { createTempDirectory } from "../../cli.ts";
import { startTestNetwork } from "../../test-network.ts";

export const QUERY = { country: "SK", category: "vehicle" };
export const WISH = { statement: "kombi do 9000 €" };

/** Provides a test network per file, and a clock (`fixture.now`) per test. */
export function useSenderFixture() {
  let holderCount = 0;
  const fixture = {
    testNetwork: undefined,
    now: 0,
    /** A resolver without a registry and by default with a new `home`, which is closed after the test. */
    openResolver(options = {}) {
      const defaults = { registries: [], proxy: fixture.testNetwork.proxyUrl, clock: () => fixture.now };
      const storage = options.store ? {} : { home: createTempDirectory() };
      const resolver = createResolver({ ...defaults, ...storage, ...options });
      onTestFinished(resolver.close);
      return resolver;
    },
    /** A sample holder. `selected` is the `Holder` to pass to `send`. */
    addHolder(options = {}, host = `www.holder${++holderCount}.example`) {
      const holder = fixture.testNetwork.addHolder(host, options);
      const { operator, servers } = structuredClone(holder.descriptor);
      return Object.assign(holder, { selected: { ...servers[0], host, operator: operator.name } });
    },
  };
  beforeAll(async () => {
    fixture.testNetwork = await startTestNetwork();
  });
  beforeEach(() => {
    fixture.now = Date.now();
  });
  afterAll(() => fixture.testNetwork.close());
  return fixture;
}

/** `handler({ params, reply, response, respond })` handles each tool call; `respond()` runs the default handler. */
export function interceptToolCalls(holder, handler) {
  holder.intercept = ({ message }, response, respond) => {
    if (message?.method !== "tools/call") return respond();
    const reply = (body) =>
      response
        .setHeader("content-type", "application/json")
        .end(JSON.stringify({ jsonrpc: "2.0", id: message.id, ...body }));
    return handler({ params: message.params, reply, response, respond });
  };
}

export function stubToolResult(holder, result) {
  interceptToolCalls(holder, ({ reply }) => reply({ result: { content: [], ...result } }));
}

export const buildTextContent = (text) => [{ type: "text", text }];

/** Delays the replies to tool calls until `release()`. `firstCall` resolves when the first call arrives. */
export function blockToolCalls(holder) {
  const gate = {};
  const released = new Promise((resolve) => {
    gate.release = resolve;
  });
  gate.firstCall = new Promise((resolve) => {
    interceptToolCalls(holder, ({ respond }) => {
      resolve();
      return released.then(respond);
    });
  });
  return gate;
}

export const countPublishCalls = (holder) =>
  holder.getToolCalls().filter(({ name }) => name === "intent_publish_intent").length;

export function listFiles(directory) {
  return readdirSync(directory, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
}

export const findFilesContaining = (directory, text) =>
  listFiles(directory).filter((path) => readFileSync(path, "utf8").includes(text));

/** A store whose every call goes through `interceptor({ method, collection, key, run })`. */
export function interceptStore(store, interceptor) {
  const methods = ["get", "put", "create", "delete", "list"].map((method) => [
    method,
    async (collection, key, text) =>
      interceptor({ method, collection, key, run: () => store[method](collection, key, text) }),
  ]);
  return Object.fromEntries(methods);
}
