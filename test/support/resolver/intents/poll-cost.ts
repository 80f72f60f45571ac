import { createMemoryStore } from "../../../../resolver/storage/store.ts";
import { stubMatches } from "./holder-faults.ts";
import { interceptStore, QUERY, WISH } from "./sender-fixture.ts";

/** Polls `wishCount` open wishes of one person, each with one match, and counts the work. */
export async function measurePollCost({ addHolder, openResolver }, wishCount) {
  const [backingStore, holder, person] = [createMemoryStore(), addHolder(), "ana"];
  let rowCount = 0;
  const store = interceptStore(backingStore, async ({ method, run }) => {
    const result = await run();
    rowCount += method === "list" ? result.length : 1;
    return result;
  });
  const resolver = openResolver({ store });
  const template = await resolver.send(holder.selected, QUERY, WISH, { person });
  for (let index = 1; index < wishCount; index++) {
    const id = `${index.toString(16).padStart(24, "0")}-1`;
    const value = { ...template, id, intentCode: `code-${index}`, holderCode: `code-${index}` };
    await backingStore.put(`wishes/${person}`, id, JSON.stringify({ version: 1, value }));
  }
  stubMatches(holder, [{ id: 1 }]);
  rowCount = 0;
  const results = await resolver.pollMatches({ person });
  const matchCount = results.flatMap(({ matches }) => matches).length;
  return { rowCount, matchCount, requestCount: holder.getToolCalls().length - 1 };
}
