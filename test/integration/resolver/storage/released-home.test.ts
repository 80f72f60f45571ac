import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, describe, expect, it } from "vitest";
import { parseSource } from "../../../../discovery/registry/source.ts";
import { getHighestSequence } from "../../../../resolver/cache/sequences.ts";
import { readSettings } from "../../../../resolver/cache/settings.ts";
import { groupIntents } from "../../../../resolver/intents/group-intents.ts";
import { createFileStore } from "../../../../resolver/storage/file-store.ts";
import { DAY, MINUTE } from "../../../../schemas/rules/limits.ts";
import { createTempDirectory } from "../../../support/cli.ts";
import {
  countPublishCalls,
  listFiles,
  QUERY,
  useSenderFixture,
} from "../../../support/resolver/intents/sender-fixture.ts";
import { sendJson } from "../../../support/scripted-holder.ts";

const WRITTEN_AT = Date.parse("2027-01-04T10:00:00Z");
const HOST = "www.autopriklad.example";
const fixture = useSenderFixture();
const { addHolder, openResolver } = fixture;

beforeEach(() => {
  fixture.now = WRITTEN_AT + 10 * MINUTE;
});

function copyHome(name) {
  const home = createTempDirectory();
  cpSync(join(import.meta.dirname, "../../../fixtures/home", name), home, { recursive: true });
  return home;
}

describe("a home directory written by 0.1.0", () => {
  it("keeps its settings, sequence, preferences and wishes, and downloads the list again", async () => {
    const home = copyHome("home-0.1.0");
    const { registries } = await readSettings(createFileStore(home));
    const { url, keys } = parseSource(registries[0]);
    expect(url).toBe("https://registry.example/registry.json");
    expect(await getHighestSequence(createFileStore(home), keys[0])).toBe(WRITTEN_AT);

    const resolver = openResolver({ registries: [url], home });
    const [{ operator }] = await resolver.preferences();
    const holder = addHolder({ operator }, HOST);
    const registry = { version: "0.2", entries: [holder.buildEntry()] };
    fixture.testNetwork.addSite("registry.example", (_, response) => sendJson(response, registry));
    const resolution = await resolver.choose(QUERY, { chooser: expect.unreachable });
    expect(resolution).toMatchObject({ how: "remembered", holder: { host: HOST } });
    expect(await resolver.preferences({ person: "user 1" })).toMatchObject([{ host: "autovzor.example" }]);

    const [record] = await resolver.listIntents();
    expect(record).toMatchObject({ state: "published", wish: { statement: "kombi do 9000 €" } });
    await resolver.getIntent(record.intentCode);
    expect(holder.getToolCalls()).toMatchObject([
      { name: "intent_get_intent", arguments: { intentCode: record.holderCode } },
    ]);
  });

  it("keeps a record in every state, with its person and requestId", async () => {
    const resolver = openResolver({ home: copyHome("intents-0.1.0") });
    expect(await resolver.findIntent("request-1")).toMatchObject({ wish: { statement: "open" } });
    const records = await resolver.listIntents();
    expect(Object.fromEntries(records.map((record) => [record.wish.statement, record]))).toMatchObject({
      open: { state: "published", status: "awaiting_consent", statusCheckedAt: new Date(WRITTEN_AT).toISOString() },
      "sent twice": { state: "published" },
      withdrawn: { state: "published", status: "withdrawn" },
      failed: { state: "failed", sent: true, holderSays: "busy" },
      unknown: { state: "unknown" },
      sending: { state: "unknown" },
    });
    expect(await resolver.listIntents({ person: "user 1" })).toMatchObject([{ wish: { statement: "open" } }]);
  });

  it("still deduplicates its wishes", async () => {
    const [resolver, holder] = [openResolver({ home: copyHome("intents-0.1.0") }), addHolder({}, HOST)];
    const isRepeated = async (statement) => (await resolver.send(holder.selected, QUERY, { statement })).repeated;
    // The first record of "sent twice" was deleted without a tombstone.
    for (const statement of ["open", "sent twice", "unknown", "sending", "deleted"]) {
      expect(await isRepeated(statement), statement).toBe(true);
    }
    expect(holder.receivedRequests).toEqual([]);
    fixture.now += DAY;
    for (const statement of ["withdrawn", "failed", "deleted"])
      expect(await isRepeated(statement), statement).toBe(false);
    expect(countPublishCalls(holder)).toBe(3);
  });
});

describe("wishes with upper-case letters that 0.1.0 stored", () => {
  function setUpSend() {
    const home = copyHome("letter-case-0.1.0");
    const [resolver, holder] = [openResolver({ home }), addHolder({}, HOST)];
    return { home, resolver, holder, sendWish: (statement) => resolver.send(holder.selected, QUERY, { statement }) };
  }

  it("are deduplicated in any letter case, and keep their ids", async () => {
    const { resolver, holder, sendWish } = setUpSend();
    const records = await resolver.listIntents();
    const findRecord = (statement) => records.find(({ wish }) => wish.statement === statement);
    expect(await sendWish("škoda OCTAVIA")).toEqual({ ...findRecord("Škoda Octavia"), repeated: true });
    // "KIA CEED" was sent later and withdrawn.
    expect(await sendWish("KIA CEED")).toEqual({ ...findRecord("Kia Ceed"), repeated: true });
    expect(await sendWish("Deleted Fabia")).toMatchObject({ repeated: true, deleted: true });
    expect(holder.receivedRequests).toEqual([]);
    expect(groupIntents(records)).toHaveLength(2);
    expect(await resolver.findIntent("request-1")).toEqual(findRecord("Škoda Octavia"));
  });

  it("are shown as open while an earlier copy at the holder is open", async () => {
    const groups = groupIntents(await setUpSend().resolver.listIntents());
    expect(groups.find(({ wish }) => wish.statement === "KIA CEED")).toMatchObject({
      records: [{ wish: { statement: "Kia Ceed" }, status: "awaiting_consent" }],
      previousRecords: [{ wish: { statement: "KIA CEED" }, status: "withdrawn" }],
    });
  });

  it("leave no digest 24 hours after their deletion, and can then be sent again", async () => {
    const { home, resolver, sendWish } = setUpSend();
    for (const { id } of await resolver.listIntents()) await resolver.deleteIntent(id);
    expect(await sendWish("škoda octavia")).toMatchObject({ repeated: true, deleted: true });
    fixture.now += DAY;
    await resolver.listIntents();
    expect(listFiles(home)).toEqual([expect.stringContaining("people-")]);
    expect(await sendWish("Škoda Octavia")).toMatchObject({ state: "published", repeated: false });
  });
});

it("rejects a home directory written by a newer version, and leaves it unchanged", async () => {
  const home = copyHome("home-0.1.0");
  const paths = listFiles(home);
  for (const path of paths) writeFileSync(path, readFileSync(path, "utf8").replace('"version":1', '"version":99'));
  const resolver = openResolver({ home });
  await expect(resolver.forget()).rejects.toThrow("A newer isto-discovery wrote the saved preferences");
  await expect(resolver.listIntents()).rejects.toThrow("A newer isto-discovery wrote the saved wishes");
  await expect(readSettings(createFileStore(home))).rejects.toThrow("newer");
  expect(listFiles(home)).toEqual(paths);
  for (const path of paths) expect(readFileSync(path, "utf8")).toContain('"version":99');
});
