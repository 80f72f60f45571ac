import { readFileSync, writeFileSync } from "node:fs";
import { describe, expect, it, onTestFinished, vi } from "vitest";
import { createMemoryStore } from "../../../../resolver/storage/store.ts";
import { createTempDirectory } from "../../../support/cli.ts";
import {
  blockToolCalls,
  findFilesContaining,
  interceptStore,
  listFiles,
  QUERY,
  useSenderFixture,
  WISH,
} from "../../../support/resolver/intents/sender-fixture.ts";

const fixture = useSenderFixture();
const { addHolder, openResolver } = fixture;

const PERSON = { person: "1" };

describe("a send in flight", () => {
  it("is finished and saved by close()", async () => {
    const [home, holder] = [createTempDirectory(), addHolder()];
    const [resolver, blockedCalls] = [openResolver({ home }), blockToolCalls(holder)];
    const sends = [1, 2].map(() => resolver.send(holder.selected, QUERY, WISH));
    await blockedCalls.firstCall;
    const closeCompletion = resolver.close();
    await expect(resolver.send(holder.selected, QUERY, WISH)).rejects.toThrow("The resolver was closed.");
    blockedCalls.release();
    await closeCompletion;
    const expected = { state: "published", intentCode: [...holder.intents.keys()][0] };
    expect(await openResolver({ home }).listIntents()).toMatchObject([expected]);
    expect(await Promise.all(sends)).toMatchObject([expected, expected]);
  });

  it("is finished by a close() that precedes its first request", async () => {
    const [resolver, holder] = [openResolver(), addHolder()];
    const [sent] = await Promise.all([resolver.send(holder.selected, QUERY, WISH), resolver.close()]);
    expect(sent.state).toBe("published");
  });

  it("is aborted by a signal only before the request is sent", async () => {
    const [resolver, holder] = [openResolver(), addHolder()];
    const controllers = { "tools/list": new AbortController(), "tools/call": new AbortController() };
    holder.intercept = ({ message }, _, respond) => {
      controllers[message?.method]?.abort();
      return respond();
    };
    const sendWish = (method) => resolver.send(holder.selected, QUERY, WISH, { signal: controllers[method].signal });
    await expect(sendWish("tools/list")).rejects.toMatchObject({ name: "AbortError" });
    expect([holder.getToolCalls(), await resolver.listIntents()]).toEqual([[], []]);
    expect(await sendWish("tools/call")).toMatchObject({ state: "published" });
  });

  it("leaves no text on disk if its record is deleted meanwhile", async () => {
    const [home, holder] = [createTempDirectory(), addHolder()];
    const [resolver, otherResolver, blockedCalls] = [
      openResolver({ home }),
      openResolver({ home }),
      blockToolCalls(holder),
    ];
    const pendingSend = resolver.send(holder.selected, QUERY, WISH);
    await blockedCalls.firstCall;
    const [record] = await otherResolver.listIntents();
    expect([record.state, await otherResolver.deleteIntent(record.id)]).toEqual(["sending", true]);
    blockedCalls.release();
    const { intentCode } = await pendingSend;
    expect(holder.intents.has(intentCode)).toBe(true);
    expect([...findFilesContaining(home, "kombi"), ...findFilesContaining(home, intentCode)]).toEqual([]);
  });
});

describe("a store that fails after the holder has answered", () => {
  async function sendDuringOutage() {
    const [holder, backingStore, outage] = [addHolder(), createMemoryStore(), { hasEnded: false }];
    const store = interceptStore(backingStore, ({ method, run }) => {
      const isRejected = holder.intents.size > 0 && !outage.hasEnded && method !== "get" && method !== "list";
      return isRejected ? Promise.reject(new Error("ENOSPC: no space left on device")) : run();
    });
    const resolver = openResolver({ store });
    const sent = await resolver.send(holder.selected, QUERY, WISH, PERSON);
    const readStoredRecords = () => openResolver({ store: backingStore }).listIntents(PERSON);
    return { resolver, holder, outage, sent, readStoredRecords };
  }

  it("answers a repeat that has a new requestId, and sends no other wish", async () => {
    const { resolver, holder, outage, sent } = await sendDuringOutage();
    const sendWish = (wish, requestId) => resolver.send(holder.selected, QUERY, wish, { ...PERSON, requestId });
    expect(await sendWish(WISH, "repeat")).toMatchObject({ intentCode: sent.intentCode, repeated: true });
    await expect(sendWish({ statement: "sedan" }, "other")).rejects.toThrow("ENOSPC");
    expect(holder.getToolCalls()).toHaveLength(1);
    outage.hasEnded = true;
  });

  it("still yields the code and the link, which work until the retried write succeeds", async () => {
    const { resolver, holder, outage, sent, readStoredRecords } = await sendDuringOutage();
    const [{ intentCode, consentPath }] = holder.intents.values();
    const consentUrl = `https://${holder.host}${consentPath}`;
    expect(sent).toMatchObject({ intentCode, consentUrl, notSaved: expect.stringContaining("ENOSPC") });
    expect(await resolver.getIntent(intentCode, PERSON)).toMatchObject({ found: true });
    expect(await resolver.send(holder.selected, QUERY, WISH, PERSON)).toMatchObject({ intentCode, repeated: true });
    expect(await resolver.listIntents(PERSON)).toMatchObject([{ intentCode }]);
    outage.hasEnded = true;
    await expect.poll(readStoredRecords).toMatchObject([{ intentCode, consentUrl }]);
  });

  it("is retried by close()", async () => {
    const { resolver, outage, sent, readStoredRecords } = await sendDuringOutage();
    outage.hasEnded = true;
    await resolver.close();
    expect(await readStoredRecords()).toMatchObject([{ intentCode: sent.intentCode }]);
  });
});

it("sends nothing if the store rejects the sending record", async () => {
  const store = { ...createMemoryStore(), create: () => Promise.reject(new Error("read-only")) };
  const holder = addHolder();
  await expect(openResolver({ store }).send(holder.selected, QUERY, WISH, PERSON)).rejects.toThrow("read-only");
  expect(holder.getToolCalls()).toEqual([]);
});

describe("a truncated file in the home directory", () => {
  async function createHomeWithWish() {
    const [home, holder] = [createTempDirectory(), addHolder()];
    const resolver = openResolver({ home });
    const sent = await resolver.send(holder.selected, QUERY, WISH, { requestId: "request 1" });
    const emitWarning = vi.spyOn(process, "emitWarning").mockReturnValue();
    onTestFinished(() => emitWarning.mockRestore());
    return { home, holder, resolver, sent, emitWarning };
  }
  const truncateFile = (path) => writeFileSync(path, readFileSync(path).subarray(0, 15));

  it("excludes only its record, is reported by path, and does not cause a resend", async () => {
    const { home, holder, resolver, sent, emitWarning } = await createHomeWithWish();
    const [path] = findFilesContaining(home, WISH.statement);
    truncateFile(path);
    const { intentCode } = await resolver.send(holder.selected, QUERY, { statement: "sedan" });
    expect(await resolver.listIntents()).toMatchObject([{ intentCode }]);
    expect(await resolver.send(holder.selected, QUERY, WISH)).toMatchObject({ state: "unknown", repeated: true });
    expect(emitWarning.mock.calls).toEqual([[expect.stringContaining(path)]]);
    await expect(resolver.getIntent(sent.intentCode)).rejects.toThrow(path);

    const locations = [];
    await resolver.listIntents({ onInvalidRecord: ({ location }) => locations.push(location) });
    expect(locations).toEqual([path]);
  });

  it("loses nothing if it is an index", async () => {
    const { home, holder, resolver, sent } = await createHomeWithWish();
    const [recordPath] = findFilesContaining(home, WISH.statement);
    for (const path of listFiles(home)) if (path !== recordPath) truncateFile(path);
    const { intentCode } = sent;
    expect(await resolver.getIntent(intentCode)).toMatchObject({ found: true });
    const repeatedRecord = await resolver.send(holder.selected, QUERY, WISH, { requestId: "request 1" });
    expect(repeatedRecord).toMatchObject({ intentCode, repeated: true });
  });
});
