import { expect, it } from "vitest";
import { computeEntriesDigest } from "../../../../../discovery/log/list-digest.ts";
import { findLastLeaf, saveLogAppend } from "../../../../../mirror/db/log/tree-repository.ts";
import { createLogAppender } from "../../../../../mirror/services/log/log-appender.ts";
import { createMissingLogOrigin } from "../../../../../mirror/services/log/log-signer.ts";
import { createMissingKeys, loadSigningKey } from "../../../../../mirror/services/publishing/keys.ts";
import { buildRegistry } from "../../../../bench/farm/holders.ts";
import { openTestStore } from "../../../../support/mirror/store-suite.ts";

it("logs exactly the changes to a list of several segments, also after a discarded or foreign append", async () => {
  const store = await openTestStore();
  const { db } = store;
  await createMissingKeys(db);
  await createMissingLogOrigin(store, "https://list.example");
  const input = { records: [], signingKey: await loadSigningKey(db, "snapshots"), now: Date.now() };
  const [appender, otherAppender] = [createLogAppender(db), createLogAppender(db)];
  async function commitList(entries, { prepareAppend } = appender) {
    const { append } = await prepareAppend({ ...input, entries });
    await saveLogAppend(db, append);
    expect((await findLastLeaf(db)).leaf.object).toBe(computeEntriesDigest(entries));
    const hostLeaves = append.leaves.filter(({ host }) => host);
    expect(append.objects.map(({ sha256 }) => sha256)).toEqual(hostLeaves.flatMap(({ object }) => object ?? []));
    return hostLeaves.map(({ type, host }) => `${type} ${host}`);
  }
  const { entries } = buildRegistry(520);
  const renamedEntry = { ...entries[400], declared: { operator: { name: "Renamed", contact: "a@a.example" } } };
  const changedEntries = entries.with(400, renamedEntry).slice(1);
  const expectedChanges = [`changed ${entries[400].id}`, `removed ${entries[0].id}`];
  const expectedReversal = [`listed ${entries[0].id}`, `changed ${entries[400].id}`];

  expect(await commitList(entries)).toHaveLength(520);
  expect(await commitList(entries.with(200, structuredClone(entries[200])))).toEqual([]);
  expect(await commitList(changedEntries)).toEqual(expectedChanges);
  await appender.prepareAppend({ ...input, entries });
  expect(await commitList(entries)).toEqual(expectedReversal);
  expect(await commitList(changedEntries, otherAppender)).toEqual(expectedChanges);
  expect(await commitList(entries)).toEqual(expectedReversal);
});
