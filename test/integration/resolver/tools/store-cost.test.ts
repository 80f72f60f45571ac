import { expect, it } from "vitest";
import { createMemoryStore } from "../../../../resolver/storage/store.ts";
import { MINUTE } from "../../../../schemas/rules/limits.ts";
import { stubMatches } from "../../../support/resolver/intents/holder-faults.ts";
import { interceptStore } from "../../../support/resolver/intents/sender-fixture.ts";
import { startProxyFixture, WISH_ARGUMENTS } from "../../../support/resolver/proxy/proxy-fixture.ts";

const scope = { person: "ana" };

async function setUpPublishedWish() {
  const { openTools, alfaHolder } = await startProxyFixture();
  const [methods, clock] = [[], { now: Date.now() }];
  const store = interceptStore(createMemoryStore(), ({ method, run }) => methods.push(method) && run());
  const tools = openTools({}, { store, home: undefined, clock: () => clock.now });
  const { prompt } = await tools.callTool("intent_publish_intent", WISH_ARGUMENTS, scope);
  const { intentCode } = (await tools.answerPrompt(prompt, { url: alfaHolder.url }, scope)).result;

  /** Resolves to the store methods that the call uses. */
  async function listStoreCalls(toolName) {
    methods.length = 0;
    expect((await tools.callTool(toolName, { intentCode }, scope)).result.outcome).toBe("answered");
    return [...methods];
  }
  return { resolver: tools.resolver, holder: alfaHolder, intentCode, clock, listStoreCalls };
}

it("lists no collection for a call with a code, and marks the returned matches as read", async () => {
  const { resolver, holder, listStoreCalls } = await setUpPublishedWish();
  stubMatches(holder, [{ id: 1 }]);
  await resolver.pollMatches(scope);
  for (const toolName of ["intent_get_intent", "intent_list_matches", "intent_withdraw_intent"]) {
    expect(await listStoreCalls(toolName), toolName).not.toContain("list");
  }
  expect(await resolver.listSavedMatches(scope)).toMatchObject([{ isRead: true }]);
});

it("stores a changed status at once, and an unchanged one only if the stored one is not recent", async () => {
  const { resolver, holder, intentCode, clock, listStoreCalls } = await setUpPublishedWish();
  expect(await listStoreCalls("intent_get_intent")).not.toContain("put");
  holder.recordConsent(intentCode);
  await listStoreCalls("intent_get_intent");
  expect(await resolver.findIntentByCode(intentCode, scope)).toMatchObject({ status: "active" });
  clock.now += MINUTE;
  await listStoreCalls("intent_get_intent");
  const { statusCheckedAt } = await resolver.findIntentByCode(intentCode, scope);
  expect(Date.parse(statusCheckedAt)).toBe(clock.now);
});
