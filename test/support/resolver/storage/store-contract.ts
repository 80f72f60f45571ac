import { expect, it } from "vitest";
import { getHighestSequence, saveSequence } from "../../../../resolver/cache/sequences.ts";
import { openRecords } from "../../../../resolver/storage/records.ts";

/** Defines the tests that every `Store` must pass. `openStore` resolves to an empty store. */
export function testStoreContract(openStore) {
  it("keeps any two names distinct", async () => {
    const store = await openStore();
    const names = ["a", "A", "", "../../x", "a/b", "con", "\0", "\ud800", "\ud801", "'; --", "x".repeat(5000)];
    for (const [index, name] of names.entries()) {
      await Promise.all([store.put("c", name, `${index}`), store.put(name, "k", `${index}`)]);
    }
    for (const [index, name] of names.entries()) {
      expect([await store.get("c", name), await store.list(name)]).toEqual([`${index}`, [`${index}`]]);
    }
    await store.delete("c", "a");
    await store.delete("missing", "a");
    expect(await store.get("c", "a")).toBeUndefined();
    expect(await store.list("c")).toHaveLength(names.length - 1);
  });

  it("lets exactly one concurrent create succeed", async () => {
    const store = await openStore();
    const results = await Promise.all(Array.from({ length: 20 }, (_, index) => store.create("c", "k", `${index}`)));
    expect(results.filter(Boolean)).toHaveLength(1);
    expect(await store.list("c")).toEqual([`${results.indexOf(true)}`]);
  });

  it("clears one collection", async () => {
    const store = await openStore();
    await Promise.all([store.put("a", "k", "1"), store.put("b", "k", "ž")]);
    await store.clear("a");
    expect([await store.list("a"), await store.list("b")]).toEqual([[], ["ž"]]);
  });

  it("never lowers a sequence, in any order of writes", async () => {
    const store = await openStore();
    await Promise.all([9, 3, 7, 1, 5].map((sequence) => saveSequence(store, "key", sequence)));
    await saveSequence(store, "key", 2);
    expect([await getHighestSequence(store, "key"), await getHighestSequence(store, "other")]).toEqual([9, 0]);
  });

  it("rejects a newer format and a corrupt record, and deletes neither", async () => {
    const store = await openStore();
    const records = openRecords(store, { name: "notes", version: 1 });
    await openRecords(store, { name: "notes", version: 2 }).put("newer", "text");
    await store.put("notes", "truncated", '{"vers');
    await expect(records.get("newer")).rejects.toThrow(/newer isto-discovery.*format 2/);
    await expect(records.get("truncated")).rejects.toThrow("truncated or corrupt");
    expect(await store.list("notes")).toHaveLength(2);
  });
}
