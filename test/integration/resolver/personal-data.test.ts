import { writeFileSync } from "node:fs";
import { describe, expect, it } from "vitest";
import { createMemoryStore } from "../../../resolver/storage/store.ts";
import { DAY } from "../../../schemas/rules/limits.ts";
import { createTempDirectory } from "../../support/cli.ts";
import {
  blockToolCalls,
  findFilesContaining,
  interceptStore,
  interceptToolCalls,
  listFiles,
  QUERY,
  useSenderFixture,
  WISH,
} from "../../support/resolver/intents/sender-fixture.ts";

const fixture = useSenderFixture();
const { addHolder, openResolver } = fixture;

const [OWNER, OTHER] = [{ person: "owner" }, { person: "other" }];

/** `populateCollections` gives `options.person` a record in every collection. */
async function setUpPerson(storage, options) {
  const [holder, failingHolder] = [addHolder(), addHolder()];
  const registry = await fixture.testNetwork.startMockRegistry(() => [holder.buildEntry(), failingHolder.buildEntry()]);
  const resolver = openResolver({ ...storage, registries: [registry.url] });
  await resolver.find(QUERY);
  const sendWish = (target, statement) =>
    resolver.send(target.selected, QUERY, { statement }, { ...options, requestId: statement });
  const populateCollections = async () => {
    holder.recordConsent((await sendWish(holder, "open")).intentCode);
    await resolver.pollMatches(options);
    await resolver.deferWish(QUERY, { statement: "deferred" }, options);
    await resolver.deleteIntent((await sendWish(holder, "deleted")).id, options);
    await sendWish(failingHolder, "unreachable");
    interceptToolCalls(failingHolder, ({ response }) => response.destroy());
    await sendWish(failingHolder, "unknown");
    const { prompt } = await resolver.begin(QUERY, { ...options, wish: { statement: "unknown" } });
    await resolver.finish(prompt, { url: failingHolder.url, confirm: ["resend"], remember: true }, options);
    await resolver.begin(QUERY, { ...options, wish: WISH, askAgain: true });
  };
  return { resolver, holder, failingHolder, populateCollections };
}

describe("eraseData", () => {
  it.each([OWNER, {}])("withdraws open wishes, names the other holders, and leaves no file (%j)", async (options) => {
    const home = createTempDirectory();
    const { resolver, holder, failingHolder, populateCollections } = await setUpPerson({ home }, options);
    await resolver.send(holder.selected, QUERY, WISH, OTHER);
    const previousPaths = listFiles(home);
    await populateCollections();
    writeFileSync(findFilesContaining(home, '"digests"')[0], "corrupt");

    const erasure = await resolver.eraseData(options);
    expect(erasure).toMatchObject({ deletedCount: 4, withdrawnCount: 1 });
    expect(erasure.notWithdrawn.map(({ holder, holderCode }) => [holder.host, holderCode]).sort()).toEqual([
      [failingHolder.host, undefined],
      [failingHolder.host, [...failingHolder.intents.keys()][0]],
    ]);
    expect([...holder.intents.values()].find(({ statement }) => statement === "open").status).toBe("withdrawn");
    expect(listFiles(home)).toEqual(previousPaths);
    expect(await resolver.listIntents(OTHER)).toHaveLength(1);
  });

  it("leaves no row in a store that has only the five required functions", async () => {
    const rows = new Set();
    const store = interceptStore(createMemoryStore(), ({ method, collection, key, run }) => {
      if (method === "put" || method === "create") rows.add(`${collection} ${key}`);
      if (method === "delete") rows.delete(`${collection} ${key}`);
      return run();
    });
    const { resolver, populateCollections } = await setUpPerson({ store }, OWNER);
    const previousRows = [...rows];
    await populateCollections();
    await resolver.eraseData(OWNER);
    expect([...rows]).toEqual(previousRows);
  });

  it("makes no request with withdraw: false", async () => {
    const [resolver, holder] = [openResolver(), addHolder()];
    const { holderCode } = await resolver.send(holder.selected, QUERY, WISH, OWNER);
    const erasure = await resolver.eraseData({ ...OWNER, withdraw: false });
    expect(erasure).toMatchObject({ withdrawnCount: 0, notWithdrawn: [{ holderCode }] });
    expect([holder.getToolCalls().length, await resolver.listIntents(OWNER)]).toEqual([1, []]);
  });

  it("waits for a send in flight, and withdraws it", async () => {
    const [resolver, holder] = [openResolver(), addHolder()];
    const blockedCalls = blockToolCalls(holder);
    const pendingSend = resolver.send(holder.selected, QUERY, WISH, OWNER);
    await blockedCalls.firstCall;
    const erasure = resolver.eraseData(OWNER);
    blockedCalls.release();
    expect(await erasure).toMatchObject({ withdrawnCount: 1, notWithdrawn: [] });
    expect(holder.intents.get((await pendingSend).intentCode).status).toBe("withdrawn");
  });
});

it("exportData returns one person's wishes and preferences as JSON", async () => {
  const { resolver, failingHolder, populateCollections } = await setUpPerson({}, OWNER);
  await populateCollections();
  const exportedData = JSON.parse(JSON.stringify(await resolver.exportData(OWNER)));
  expect(exportedData).toMatchObject({ version: 1, preferences: [{ host: failingHolder.host }] });
  expect(exportedData.intents.map(({ wish }) => wish.statement).sort()).toEqual(["open", "unknown", "unreachable"]);
  expect(exportedData).toMatchObject({ deferredWishes: [{ wish: { statement: "deferred" } }] });
  expect(exportedData.matches).toHaveLength(3);
  expect(await resolver.exportData(OTHER)).toMatchObject({ intents: [], preferences: [] });
});

it("iteratePeople yields the people with open wishes, from any instance", async () => {
  const [store, holder] = [createMemoryStore(), addHolder()];
  const resolver = openResolver({ store });
  const sendWish = (person) => resolver.send(holder.selected, QUERY, WISH, { person });
  await Promise.all([sendWish("open"), sendWish("erased"), resolver.listIntents({ person: "visitor" })]);
  await resolver.withdraw((await sendWish("closed")).intentCode, { person: "closed" });
  await resolver.eraseData({ person: "erased" });

  async function listPeople(options) {
    const people = [];
    for await (const person of openResolver({ store }).iteratePeople(options)) people.push(person);
    return people.sort();
  }
  expect([await listPeople(), await listPeople({ includeClosed: true })]).toEqual([["open"], ["closed", "open"]]);
});

it("sweepData deletes a closed wish after retentionMs and its digests a day later, and keeps an open wish", async () => {
  const [home, holder] = [createTempDirectory(), addHolder()];
  const resolver = openResolver({ home });
  await resolver.send(holder.selected, QUERY, WISH, OWNER);
  const previousPaths = listFiles(home);
  const closedRecord = await resolver.send(
    holder.selected,
    QUERY,
    { statement: "closed" },
    { ...OWNER, requestId: "1" },
  );
  await resolver.withdraw(closedRecord.intentCode, OWNER);
  const deletedCounts = [];
  for (const dayCount of [89, 2, 2]) {
    fixture.now += dayCount * DAY;
    deletedCounts.push((await resolver.sweepData({ retentionMs: 90 * DAY })).deletedCount);
  }
  expect([deletedCounts, listFiles(home)]).toEqual([[0, 1, 0], previousPaths]);
});
