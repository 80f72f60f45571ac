import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it } from "vitest";
import { DAY, MINUTE } from "../../../../schemas/rules/limits.ts";
import { createTempDirectory } from "../../../support/cli.ts";
import { useResolverFixture, VEHICLE_QUERY } from "../../../support/resolver/registry-fixture.ts";

const fixture = useResolverFixture();
const WISH = { statement: "kombi Rajec" };
const OWNER = { person: "owner" };

/** Resolvers from `openResolver` share only the home directory, as separate processes do. */
async function setUpStoredPrompt() {
  const home = createTempDirectory();
  const context = await fixture.startListedHolders({ home });
  const { prompt } = await context.resolver.begin(VEHICLE_QUERY, { ...OWNER, wish: WISH });
  const isOnDisk = (text) =>
    readdirSync(home, { recursive: true }).some(
      (file) => file.endsWith(".json") && readFileSync(join(home, file), "utf8").includes(text),
    );
  return { ...context, prompt, answer: { url: context.holderA.url }, isOnDisk };
}

it("is plain JSON, and another process finishes it with the stored wish", async () => {
  const { resolver, openResolver, prompt, answer } = await setUpStoredPrompt();
  const serializedPrompt = JSON.parse(JSON.stringify(prompt));
  expect(await resolver.getPromptState(prompt.id, OWNER)).toStrictEqual({ state: "open", prompt: serializedPrompt });
  expect(await openResolver().finish(serializedPrompt, { ...answer, remember: true }, OWNER)).toMatchObject({
    outcome: "chosen",
    holder: answer,
    request: { promptId: prompt.id, query: VEHICLE_QUERY, purpose: "publish", wish: WISH },
  });
  expect(await resolver.begin(VEHICLE_QUERY, OWNER)).toMatchObject({ how: "remembered", holder: answer });
});

it("is finished exactly once by concurrent resolvers", async () => {
  const { openResolver, prompt, holderA, holderB } = await setUpStoredPrompt();
  const answers = [holderA, holderB, holderA, holderB, holderA, holderB].map(({ url }) => ({ url }));
  const results = await Promise.all(answers.map((answer) => openResolver().finish({ id: prompt.id }, answer, OWNER)));
  expect(results.map(({ outcome }) => outcome).sort()).toEqual(["chosen", ...Array(5).fill("refused")]);
  const { url } = results.find(({ outcome }) => outcome === "chosen").holder;
  expect(await openResolver().getPromptState(prompt.id, OWNER)).toMatchObject({ state: "answered", holder: { url } });
});

it.each([
  ["answered", "refused", ({ resolver, prompt, answer }) => resolver.finish(prompt, answer, OWNER)],
  ["cancelled-by-person", "cancelled", ({ resolver, prompt }) => resolver.finish(prompt, undefined, OWNER)],
  ["cancelled-by-agent", "cancelled", ({ resolver, prompt }) => resolver.cancelPrompt(prompt.id, OWNER)],
  ["expired", "cancelled", () => (fixture.now += 15 * MINUTE)],
  ["expired", "cancelled", () => (fixture.now -= 365 * DAY)],
])("keeps the final state %s without the wish, and accepts no further answer", async (state, outcome, endPrompt) => {
  const context = await setUpStoredPrompt();
  const { openResolver, prompt, answer, isOnDisk } = context;
  expect(isOnDisk("Rajec")).toBe(true);
  await endPrompt(context);
  const resolver = openResolver();
  expect(await resolver.finish(prompt, answer, OWNER)).toMatchObject({ outcome, promptState: state });
  expect(await resolver.cancelPrompt(prompt.id, OWNER)).toMatchObject({ state, id: prompt.id, query: VEHICLE_QUERY });
  expect(isOnDisk("Rajec")).toBe(false);
});

it.each([{ person: "other" }, {}])("does not exist for the caller %j", async (caller) => {
  const { resolver, prompt, answer } = await setUpStoredPrompt();
  expect((await resolver.finish(prompt, answer, caller)).outcome).toBe("refused");
  expect((await resolver.finish(prompt, undefined, caller)).outcome).toBe("refused");
  expect(await resolver.cancelPrompt(prompt.id, caller)).toBeUndefined();
  expect((await resolver.finish(prompt, answer, OWNER)).outcome).toBe("chosen");
  expect(await resolver.getPromptState(prompt.id, caller)).toBeUndefined();
});

it("stays open after an edited prompt or an invalid answer, and contacts no holder", async () => {
  const { resolver, prompt, answer, holderA } = await setUpStoredPrompt();
  const unlistedHolder = fixture.testNetwork.addHolder("c.example");
  for (const [editedPrompt, editedAnswer] of [
    [{ ...prompt, wish: { statement: "sedan" } }, answer],
    [{ ...prompt, query: { ...VEHICLE_QUERY, country: "CZ" } }, answer],
    [{ ...prompt, purpose: "search" }, answer],
    [JSON.parse(JSON.stringify(prompt).replaceAll("a.example", "c.example")), { url: unlistedHolder.url }],
    [prompt, "a.example"],
  ]) {
    const result = await resolver.finish(editedPrompt, editedAnswer, OWNER);
    expect(result).toMatchObject({ outcome: "refused", promptState: "open" });
  }
  for (const invalidPrompt of [null, {}, { id: 1 }]) {
    await expect(resolver.finish(invalidPrompt, answer, OWNER)).rejects.toMatchObject({ kind: "input" });
  }
  expect([holderA.receivedRequests, unlistedHolder.receivedRequests]).toEqual([[], []]);
});

it("refuses a holder whose operator changed after it was shown", async () => {
  const { resolver, registry, prompt, answer, holderA, holderB } = await setUpStoredPrompt();
  holderA.descriptor.operator.name = "New owner";
  registry.publish([holderA.buildEntry(), holderB.buildEntry()]);
  await resolver.refresh();
  expect((await resolver.finish(prompt, answer, OWNER)).outcome).toBe("refused");
  expect((await resolver.finish(prompt, { url: holderB.url }, OWNER)).outcome).toBe("chosen");
});

it("records a failed verification in the final state", async () => {
  const { resolver, prompt, answer, holderA } = await setUpStoredPrompt();
  holderA.withdraw();
  await resolver.finish(prompt, answer, OWNER);
  const state = await resolver.getPromptState(prompt.id, OWNER);
  expect(state).toMatchObject({ state: "answered", failure: expect.stringContaining("withdrawn") });
});

it("is swept by another person's call: the wish at expiry, and the final state a day later", async () => {
  const { openResolver, prompt, isOnDisk } = await setUpStoredPrompt();
  fixture.now += 15 * MINUTE;
  await openResolver().begin(VEHICLE_QUERY, { person: "other" });
  expect([isOnDisk("Rajec"), isOnDisk(prompt.id)]).toEqual([false, true]);
  fixture.now += DAY;
  await openResolver().begin(VEHICLE_QUERY, { person: "other" });
  expect(isOnDisk(prompt.id)).toBe(false);
});

it("refuses a promptId that is open or final", async () => {
  const { resolver, prompt } = await setUpStoredPrompt();
  const reuseId = () => resolver.begin(VEHICLE_QUERY, { ...OWNER, promptId: prompt.id });
  await expect(reuseId()).rejects.toThrow("already in use");
  await resolver.cancelPrompt(prompt.id, OWNER);
  await expect(reuseId()).rejects.toThrow("already in use");
});
