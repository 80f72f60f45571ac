import { text } from "node:stream/consumers";
import fc from "fast-check";
import { expect } from "vitest";
import { createResolver } from "../../../../resolver/index.ts";
import { SEND_LEASE_MS, STATUS_TTL_MS } from "../../../../resolver/intents/state-machine.ts";
import { createMemoryStore } from "../../../../resolver/storage/store.ts";
import { DESCRIPTOR_PATH } from "../../../../schemas/rules/protocol.ts";
import { buildDescriptor, buildProfileTools, sendJson } from "../../scripted-holder.ts";
import { interceptStore, QUERY } from "./sender-fixture.ts";

// Runs commands against a resolver and checks each result against the holder's own log. A step is a store write or an
// HTTP request. A run lasts less than 24 simulated hours, after which a resend of an unknown attempt would be correct.

/** `before` and `after` fail a step without and with its effect. `outage` fails the rest of the command's steps. */
export const FAULTS = ["before", "after", "outage", "cancel", "crash"];

export const commandsArbitrary = fc.array(
  fc.record({
    name: fc.constantFrom("publish", "publish", "publish", "race", "cancel", "withdraw", "expire", "delete", "restart"),
    statement: fc.constantFrom("kombi", "sedan"),
  }),
  { minLength: 4, maxLength: 10 },
);

const PERSON = { person: "1" };
let hostCount = 0;

/** `faultsByStep` maps a step's index to one of FAULTS. Resolves to the number of steps. */
async function runSimulation(testNetwork, commands, faultsByStep = {}) {
  const host = `www.simulated-${++hostCount}.example`;
  const descriptor = buildDescriptor(host);
  const holder = { ...descriptor.servers[0], host, operator: descriptor.operator.name };
  const backingStore = createMemoryStore();
  /** The holder's log: `{ intentCode, statement, status, isDelivered }`. */
  const intents = [];
  const duplicates = [];
  const receivedCodes = new Set();
  const findOpenIntent = (statement) => intents.find((one) => one.statement === statement && one.status === "active");
  let [now, stepCount, publishRequestCount, mayBeUnknown] = [Date.now(), 0, 0, false];
  let [instance, command] = [startInstance(), undefined];

  function startInstance() {
    const state = { hasCrashed: false, hasWriteFailed: false };
    const store = interceptStore(backingStore, async ({ method, run }) => {
      if (state.hasCrashed) throw new Error("The process has crashed.");
      const fault = method === "get" || method === "list" ? undefined : takeFault("store");
      const result = fault === "before" ? undefined : await run();
      if (!fault) return result;
      state.hasWriteFailed = true;
      throw new Error("Injected store failure.");
    });
    state.resolver = createResolver({ registries: [], proxy: testNetwork.proxyUrl, store, clock: () => now });
    return state;
  }

  /** Returns "before" or "after" if the current step fails. */
  function takeFault(component) {
    if (!command) return undefined;
    const fault = faultsByStep[stepCount++];
    mayBeUnknown ||= fault !== undefined;
    if (fault === "cancel") command.controller.abort();
    if (fault === "outage") command.failedComponent = component;
    // A crash may legitimately lose a code that the store has rejected and that only memory holds.
    if (fault === "crash" && !instance.hasWriteFailed) instance.hasCrashed = true;
    if (fault === "crash" || fault === "after") return "after";
    return fault === "before" || command.failedComponent === component ? "before" : undefined;
  }

  function callTool({ name, arguments: { statement, intentCode } }, isDelivered) {
    if (name === "intent_publish_intent") {
      if (findOpenIntent(statement)) duplicates.push(statement);
      intents.push({ intentCode: `code-${intents.length}`, statement, status: "active", isDelivered });
      return { intentCode: intents.at(-1).intentCode, status: "active" };
    }
    const intent = intents.find((one) => one.intentCode === intentCode);
    if (name === "intent_withdraw_intent") intent.status = "withdrawn";
    return { found: true, status: intent.status };
  }

  testNetwork.addSite(host, async (request, response) => {
    const { id, method, params } = JSON.parse((await text(request).catch(() => "")) || "{}");
    if (params?.name === "intent_publish_intent") publishRequestCount++;
    if (command?.name === "cancel" && method === "tools/list") command.controller.abort();
    const fault = instance.hasCrashed ? "before" : takeFault("network");
    const structuredContent = method === "tools/call" && fault !== "before" && callTool(params, !fault);
    if (fault) return response.destroy();
    if (request.url === DESCRIPTOR_PATH) return sendJson(response, descriptor);
    if (id === undefined) return response.writeHead(202).end();
    const results = {
      initialize: { protocolVersion: "2025-11-25", capabilities: { tools: {} }, serverInfo: { name: host } },
      "tools/list": { tools: buildProfileTools() },
      "tools/call": { content: [], structuredContent },
    };
    return sendJson(response, { jsonrpc: "2.0", id, result: results[method] });
  });

  async function publish({ statement, controller: { signal } }, callerCount = 1) {
    const [previousIntentCount, previousRequestCount] = [intents.length, publishRequestCount];
    const send = () => instance.resolver.send(holder, QUERY, { statement }, { ...PERSON, signal });
    const settled = await Promise.allSettled(Array.from({ length: callerCount }, send));
    if (instance.hasCrashed) return;
    const results = settled.flatMap(({ value }) => value ?? []);
    const newIntents = intents.slice(previousIntentCount);
    const getNewResults = (state) => results.filter((result) => result.state === state && !result.repeated);

    const deliveredCodes = newIntents.filter(({ isDelivered }) => isDelivered).map(({ intentCode }) => intentCode);
    expect(getNewResults("published").map(({ intentCode }) => intentCode)).toEqual(deliveredCodes);
    expect(getNewResults("unknown").length).toBeGreaterThanOrEqual(newIntents.length - deliveredCodes.length);
    expect(publishRequestCount - previousRequestCount).toBe(
      getNewResults("published").length + getNewResults("unknown").length,
    );
    for (const { state, stale, intentCode } of results) {
      if (state === "published" && !stale) expect(intentCode).toBe(findOpenIntent(statement)?.intentCode);
    }
    if (!mayBeUnknown && !signal.aborted)
      expect(results.map(({ state }) => state)).toEqual(settled.map(() => "published"));
    for (const code of deliveredCodes) receivedCodes.add(code);
  }

  async function restart() {
    const closed = instance.resolver.close();
    // The simulated process keeps its pid, so only the lease reveals that its sends were abandoned.
    if (instance.hasCrashed) now += SEND_LEASE_MS + 1;
    else await closed;
    instance = startInstance();
    const records = await instance.resolver.listIntents(PERSON);
    expect(records.map(({ intentCode }) => intentCode)).toEqual(expect.arrayContaining([...receivedCodes]));
  }

  const handlers = {
    publish,
    cancel: publish,
    race: (options) => publish(options, 2),
    async withdraw({ statement, controller: { signal } }) {
      const intent = findOpenIntent(statement);
      if (!receivedCodes.has(intent?.intentCode)) return;
      const reply = await instance.resolver.withdraw(intent.intentCode, { ...PERSON, signal }).catch((error) => error);
      expect(reply.code).not.toBe("unknown-code");
      if (!(reply instanceof Error) || !mayBeUnknown)
        expect([reply.status, intent.status]).toEqual(["withdrawn", "withdrawn"]);
    },
    expire({ statement }) {
      Object.assign(findOpenIntent(statement) ?? {}, { status: "expired" });
      now += STATUS_TTL_MS + 1;
    },
    async delete({ statement }) {
      const records = await instance.resolver.listIntents(PERSON).catch(() => []);
      const record = records.find(({ wish }) => wish.statement === statement);
      if (!record) return;
      mayBeUnknown = true;
      receivedCodes.delete(record.intentCode);
      await instance.resolver.deleteIntent(record.id, PERSON).catch(() => {});
    },
  };

  for (const { name, statement } of commands) {
    command = name === "restart" ? undefined : { name, statement, controller: new AbortController() };
    await handlers[name]?.(command);
    command = undefined;
    if (name === "restart" || instance.hasCrashed) await restart();
    expect(duplicates).toEqual([]);
  }
  await restart();
  await instance.resolver.close();
  return stepCount;
}

/** Runs `commands` once for each step, with `fault` injected at that step. */
export async function runWithFaultAtEveryStep(testNetwork, commands, fault) {
  const stepCount = await runSimulation(testNetwork, commands);
  for (let step = 0; step < stepCount; step++) {
    await runSimulation(testNetwork, commands, { [step]: fault }).catch((error) => {
      error.message = `With fault "${fault}" at step ${step} of ${JSON.stringify(commands)}: ${error.message}`;
      throw error;
    });
  }
  return stepCount;
}

export function assertRandomRuns(testNetwork, numRuns) {
  const faultsArbitrary = fc.dictionary(fc.nat(50).map(String), fc.constantFrom(...FAULTS), { maxKeys: 8 });
  const property = fc.asyncProperty(commandsArbitrary, faultsArbitrary, async (commands, faultsByStep) => {
    await runSimulation(testNetwork, commands, faultsByStep);
  });
  return fc.assert(property, { numRuns });
}
