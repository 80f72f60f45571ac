import { describe, expect, it } from "vitest";
import { createMemoryStore } from "../../../../resolver/storage/store.ts";
import { DAY, HOUR } from "../../../../schemas/rules/limits.ts";
import { createTempDirectory } from "../../../support/cli.ts";
import {
  blockToolCalls,
  buildTextContent,
  countPublishCalls,
  findFilesContaining,
  interceptStore,
  interceptToolCalls,
  QUERY,
  useSenderFixture,
  WISH,
} from "../../../support/resolver/intents/sender-fixture.ts";

const fixture = useSenderFixture();
const { addHolder, openResolver } = fixture;

function setUpSend(options) {
  const [resolver, holder] = [openResolver(options), addHolder()];
  return { resolver, holder, sendWish: (callOptions) => resolver.send(holder.selected, QUERY, WISH, callOptions) };
}

const dropConnection = ({ response }) => response.destroy();

describe("repeating a published wish", () => {
  it("returns the open record, and refreshes its status only after an hour", async () => {
    const { holder, sendWish } = setUpSend();
    const firstRecord = await sendWish();
    holder.recordConsent(firstRecord.intentCode);
    fixture.now += HOUR;
    expect(await sendWish()).toEqual({ ...firstRecord, repeated: true });
    fixture.now += DAY;
    expect(await sendWish()).toMatchObject({ intentCode: firstRecord.intentCode, status: "active", repeated: true });
    expect(holder.getToolCalls().map(({ name }) => name)).toEqual(["intent_publish_intent", "intent_get_intent"]);
  });

  it("ignores letter case, but not accents", async () => {
    const [resolver, holder] = [openResolver(), addHolder()];
    const sendStatement = (statement, niceToHave) => resolver.send(holder.selected, QUERY, { statement, niceToHave });
    const firstRecord = await sendStatement("Škoda kombi, weiß", "Ťažné");
    expect(await sendStatement("ŠKODA KOMBI, WEISS", "ťažné")).toEqual({ ...firstRecord, repeated: true });
    expect(await sendStatement("Skoda kombi, weiß", "Ťažné")).toMatchObject({ repeated: false });
    await resolver.deleteIntent(firstRecord.id);
    expect(await sendStatement("škoda kombi, weiß", "ŤAŽNÉ")).toMatchObject({ repeated: true, deleted: true });
    expect(countPublishCalls(holder)).toBe(2);
  });

  it("marks the record as stale if the holder is unreachable", async () => {
    const { holder, sendWish } = setUpSend();
    const firstRecord = await sendWish();
    fixture.testNetwork.removeSite(holder.host);
    interceptToolCalls(holder, dropConnection);
    fixture.now += 2 * DAY;
    expect(await sendWish()).toEqual({ ...firstRecord, repeated: true, stale: true });
  });

  it.each([
    ["has expired", (intents, code) => Object.assign(intents.get(code), { status: "expired" })],
    ["is unknown to the holder", (intents, code) => intents.delete(code)],
  ])("sends it again if it %s", async (_, closeIntent) => {
    const { holder, sendWish } = setUpSend();
    const firstRecord = await sendWish();
    closeIntent(holder.intents, firstRecord.intentCode);
    fixture.now += 2 * HOUR;
    expect(await sendWish()).toMatchObject({ state: "published", repeated: false });
    expect(countPublishCalls(holder)).toBe(2);
  });

  it("sends it again after a withdrawal, and each code works until its record is deleted", async () => {
    const { resolver, holder, sendWish } = setUpSend();
    const firstRecord = await sendWish();
    await resolver.withdraw(firstRecord.intentCode);
    const secondRecord = await sendWish();
    expect([firstRecord.intentCode, secondRecord.intentCode]).toEqual([...holder.intents.keys()]);
    expect(await resolver.getIntent(firstRecord.intentCode)).toMatchObject({ status: "withdrawn" });

    expect([await resolver.deleteIntent(firstRecord.id), await resolver.deleteIntent(firstRecord.id)]).toEqual([
      true,
      false,
    ]);
    expect(await sendWish()).toMatchObject({ intentCode: secondRecord.intentCode, repeated: true });
    await expect(resolver.getIntent(firstRecord.intentCode)).rejects.toMatchObject({ code: "unknown-code" });
  });

  it("refreshes a status that is dated in the future", async () => {
    const { holder, sendWish } = setUpSend();
    fixture.now += 365 * DAY;
    holder.intents.get((await sendWish()).intentCode).status = "expired";
    fixture.now -= 365 * DAY;
    expect(await sendWish()).toMatchObject({ state: "published", repeated: false });
  });

  it("recognizes a holder whose server URL has changed", async () => {
    const { resolver, holder, sendWish } = setUpSend();
    const firstRecord = await sendWish();
    const url = `${holder.url}?v=2`;
    holder.descriptor.servers[0].url = url;
    expect(await resolver.send({ ...holder.selected, url }, QUERY, WISH)).toEqual({ ...firstRecord, repeated: true });
  });
});

describe("repeating a wish without a code", () => {
  it.each([
    ["a dropped connection", dropConnection],
    ["a bare 400 inside a session", ({ response }) => response.writeHead(400).end()],
    ["status 500", ({ response }) => response.writeHead(500).end()],
    ["an internal error", ({ reply }) => reply({ error: { code: -32603, message: "failed" } })],
    ["a result without a code", ({ reply }) => reply({ result: { content: [] } })],
  ])("does not resend for 24 hours after %s", async (_, handler) => {
    const { holder, sendWish } = setUpSend();
    interceptToolCalls(holder, handler);
    expect(await sendWish()).toMatchObject({ state: "unknown", repeated: false });
    holder.intercept = undefined;
    fixture.now += DAY - 1;
    expect(await sendWish()).toMatchObject({ state: "unknown", repeated: true });
    expect(holder.getToolCalls()).toHaveLength(1);
    fixture.now += 1;
    expect(await sendWish()).toMatchObject({ state: "published" });
  });

  it.each([
    ["status 429", { code: "holder-unreachable" }, ({ response }) => response.writeHead(429).end()],
    [
      "a tool error",
      { holderSays: "busy" },
      ({ reply }) => reply({ result: { isError: true, content: buildTextContent("busy") } }),
    ],
    [
      "an error field",
      { holderSays: "busy" },
      ({ reply }) => reply({ result: { content: buildTextContent('{"error":"busy"}') } }),
    ],
    ["invalid params", { holderSays: "no" }, ({ reply }) => reply({ error: { code: -32602, message: "no" } })],
  ])("resends after %s, and replaces the failed record", async (_, expected, handler) => {
    const { resolver, holder, sendWish } = setUpSend();
    interceptToolCalls(holder, handler);
    expect(await sendWish()).toMatchObject({ state: "failed", sent: true, code: "holder-refused", ...expected });
    holder.intercept = undefined;
    expect(await sendWish()).toMatchObject({ state: "published", repeated: false });
    expect(await resolver.listIntents()).toMatchObject([{ state: "published" }]);
  });

  it("does not resend after a timeout", async () => {
    const { holder, sendWish } = setUpSend({ timeouts: { toolCallMs: 1000 } });
    interceptToolCalls(holder, () => {});
    expect(await sendWish()).toMatchObject({ state: "unknown", repeated: false });
    expect(await sendWish()).toMatchObject({ state: "unknown", repeated: true });
    await expect.poll(() => countPublishCalls(holder)).toBe(1);
  });

  it("blocks an unknown attempt that is dated a year ahead for only 24 hours", async () => {
    const { holder, sendWish } = setUpSend();
    interceptToolCalls(holder, dropConnection);
    fixture.now += 365 * DAY;
    await sendWish();
    holder.intercept = undefined;
    fixture.now -= 365 * DAY;
    expect(await sendWish()).toMatchObject({ state: "unknown", repeated: true });
    fixture.now += DAY;
    expect(await sendWish()).toMatchObject({ state: "published" });
  });
});

describe("a deleted record", () => {
  it("leaves no text on disk, and blocks a resend for 24 hours", async () => {
    const home = createTempDirectory();
    const { resolver, holder, sendWish } = setUpSend({ home });
    const { id } = await sendWish();
    await resolver.deleteIntent(id);
    expect(await sendWish()).toMatchObject({ id, state: "unknown", repeated: true, deleted: true });
    expect([...findFilesContaining(home, "kombi"), ...findFilesContaining(home, holder.host)]).toEqual([]);
    fixture.now += DAY;
    expect(await sendWish()).toMatchObject({ state: "published", repeated: false });
  });

  it("leaves no digest once 24 hours have passed", async () => {
    const home = createTempDirectory();
    const { resolver, sendWish } = setUpSend({ home });
    const { id } = await sendWish({ requestId: "request 1" });
    await resolver.deleteIntent(id);
    const wishDigest = id.split("-")[0];
    expect(findFilesContaining(home, wishDigest)).not.toEqual([]);
    fixture.now += DAY;
    await resolver.listIntents();
    expect(findFilesContaining(home, wishDigest)).toEqual([]);
  });
});

describe("concurrent callers", () => {
  it("all get the result of one send per holder, however long it takes", async () => {
    const [home, holders] = [createTempDirectory(), [addHolder(), addHolder()]];
    const blockedCallsPerHolder = holders.map(blockToolCalls);
    const resolvers = Array.from({ length: 5 }, () => openResolver({ home }));
    const sendWish = (_, index) => resolvers[index % 5].send(holders[index % 2].selected, QUERY, WISH);
    const concurrentSends = Array.from({ length: 10 }, sendWish);
    await Promise.all(blockedCallsPerHolder.map(({ firstCall }) => firstCall));
    fixture.now += 39_000;
    const lateSends = Array.from({ length: 10 }, sendWish);
    for (const blockedCalls of blockedCallsPerHolder) blockedCalls.release();

    const results = await Promise.all([...concurrentSends, ...lateSends]);
    const codes = holders.map(({ intents }) => [...intents.keys()].join());
    expect(results.map(({ intentCode }) => intentCode)).toEqual(results.map((_, index) => codes[index % 2]));
    expect(results.filter(({ repeated }) => !repeated)).toHaveLength(2);
  });
});

describe("requestId", () => {
  it("finds the record of a send and of a repeat", async () => {
    const { resolver, sendWish } = setUpSend();
    const { id } = await sendWish({ requestId: "first" });
    await sendWish({ requestId: "second" });
    const records = await Promise.all(["first", "second", "third"].map((name) => resolver.findIntent(name)));
    expect(records.map((record) => record?.id)).toEqual([id, id, undefined]);
  });

  it("is rejected with another statement", async () => {
    const { resolver, holder, sendWish } = setUpSend();
    await sendWish({ requestId: "first" });
    const otherSend = resolver.send(holder.selected, QUERY, { statement: "sedan" }, { requestId: "first" });
    await expect(otherSend).rejects.toThrow('requestId "first" belongs to another wish');
    expect(holder.getToolCalls()).toHaveLength(1);
  });
});

it("reads and writes as many records with 50 saved wishes as with 1, and lists no collection", async () => {
  const methods = [];
  const store = interceptStore(createMemoryStore(), ({ method, run }) => methods.push(method) && run());
  const [resolver, holder] = [openResolver({ store }), addHolder()];
  const listStoreCallsForSend = async (index) => {
    methods.length = 0;
    await resolver.send(
      holder.selected,
      QUERY,
      { statement: `kombi ${index}` },
      { person: "1", requestId: `${index}` },
    );
    return [...methods];
  };
  const storeCallsPerSend = [];
  for (let index = 0; index <= 50; index++) storeCallsPerSend.push(await listStoreCallsForSend(index));
  expect(storeCallsPerSend[50]).toEqual(storeCallsPerSend[1]);
  expect(storeCallsPerSend[50]).not.toContain("list");
});
