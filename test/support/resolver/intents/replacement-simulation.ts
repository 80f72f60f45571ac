import fc from "fast-check";
import { expect } from "vitest";
import { createResolver } from "../../../../resolver/index.ts";
import { createMemoryStore } from "../../../../resolver/storage/store.ts";
import { repairHolder } from "./holder-faults.ts";
import { interceptToolCalls, QUERY } from "./sender-fixture.ts";

// Changes one wish at two holders in any order with consents, polls and outages, and checks the holders' own logs.

const PERSON = { person: "1" };

const commandsArbitrary = fc.array(
  fc.record({
    name: fc.constantFrom(
      "replace",
      "replace",
      "race",
      "consent",
      "consent",
      "poll",
      "status",
      "fail",
      "repair",
      "restart",
    ),
    statement: fc.constantFrom("kombi", "sedan", "van"),
    holderIndex: fc.nat(1),
  }),
  { minLength: 4, maxLength: 10, size: "max" },
);

const listOpenIntents = (holder) => [...holder.intents.values()].filter(({ status }) => status !== "withdrawn");

async function runSimulation(fixture, commands) {
  const holders = [fixture.addHolder(), fixture.addHolder()];
  const store = createMemoryStore();
  const openResolver = () =>
    createResolver({ registries: [], proxy: fixture.testNetwork.proxyUrl, store, clock: () => ++fixture.now });
  let resolver = openResolver();
  let currentCode;

  const handlers = {
    async replace({ statement }) {
      const selected = holders.map((holder) => holder.selected);
      const results = await resolver.sendToHolders(
        selected,
        QUERY,
        { statement },
        { ...PERSON, replaces: currentCode },
      );
      currentCode = results.find(({ state }) => state === "published")?.intentCode ?? currentCode;
    },
    race: (command) => Promise.all([handlers.replace(command), handlers.replace(command)]),
    consent({ holderIndex }) {
      for (const { intentCode } of listOpenIntents(holders[holderIndex]))
        holders[holderIndex].recordConsent(intentCode);
    },
    poll: () => resolver.pollMatches(PERSON),
    status: () => resolver.getIntent(currentCode, PERSON).catch((error) => expect(error.name).toBe("Refusal")),
    fail: ({ holderIndex }) =>
      interceptToolCalls(holders[holderIndex], ({ reply }) => reply({ result: { content: [], isError: true } })),
    repair: ({ holderIndex }) => repairHolder(holders[holderIndex]),
    async restart() {
      await resolver.close();
      resolver = openResolver();
    },
  };

  async function convergeOn(statement) {
    for (const holder of holders) repairHolder(holder);
    await handlers.replace({ statement });
    for (const holderIndex of holders.keys()) handlers.consent({ holderIndex });
    await handlers.poll();
    for (const holder of holders) expect(listOpenIntents(holder)).toMatchObject([{ statement, status: "active" }]);
  }

  try {
    await convergeOn("kombi");
    for (const command of commands) {
      await handlers[command.name](command);
      for (const intents of holders.map(listOpenIntents)) {
        expect(intents.map(({ status }) => status)).toContain("active");
        expect(new Set(intents.map(({ statement }) => statement)).size).toBe(intents.length);
      }
    }
    await convergeOn(commands[0].statement);
  } finally {
    await resolver.close();
  }
}

export function assertReplacementRuns(fixture, numRuns) {
  return fc.assert(
    fc.asyncProperty(commandsArbitrary, (commands) => runSimulation(fixture, commands)),
    { numRuns },
  );
}
