import { describe, expect, it } from "vitest";
import { createMemoryStore } from "../../../../resolver/storage/store.ts";
import { MINUTE } from "../../../../schemas/rules/limits.ts";
import { HOLDER_FAULTS, repairHolder, stubMatches } from "../../../support/resolver/intents/holder-faults.ts";
import { QUERY, useSenderFixture, WISH } from "../../../support/resolver/intents/sender-fixture.ts";

const fixture = useSenderFixture();
const { addHolder, openResolver } = fixture;
const PERSON = { person: "ana" };
const BACKGROUND = { ...PERSON, background: true };

describe("pollMatches in the background", () => {
  it("makes one request per wish in 15 minutes, despite concurrent calls, more pages and a restart", async () => {
    const [store, holder] = [createMemoryStore(), addHolder()];
    const resolver = openResolver({ store });
    await resolver.send(holder.selected, QUERY, WISH, PERSON);
    stubMatches(holder, [{ id: 1, matchedAt: "2026-01-01T00:00:00Z" }], { more: true });
    const countRequests = () => holder.getToolCalls().length - 1;
    await Promise.all([resolver.pollMatches(BACKGROUND), resolver.pollMatches(BACKGROUND)]);
    fixture.now += 15 * MINUTE - 1;
    expect([await openResolver({ store }).pollMatches(BACKGROUND), countRequests()]).toEqual([[], 1]);
    fixture.now += 4 * MINUTE;
    expect([await resolver.pollMatches(BACKGROUND), countRequests()]).toMatchObject([[{ matches: [] }], 2]);
  });

  it.each(Object.keys(HOLDER_FAULTS))("backs off from a holder that is %s, until it answers", async (fault) => {
    const [resolver, holder] = [openResolver({ timeouts: { toolCallMs: 1000 } }), addHolder()];
    await resolver.send(holder.selected, QUERY, WISH, PERSON);
    HOLDER_FAULTS[fault](holder);
    expect(await resolver.pollMatches(BACKGROUND)).toMatchObject([{ error: { code: expect.any(String) } }]);
    repairHolder(holder);
    const resultCounts = [];
    for (const minuteCount of [29, 8, 19]) {
      fixture.now += minuteCount * MINUTE;
      resultCounts.push((await resolver.pollMatches(BACKGROUND)).length);
    }
    expect(resultCounts).toEqual([0, 1, 1]);
  });
});

it("listSavedMatches merges all holders, newest first, and keeps each match unread until it is marked", async () => {
  const [resolver, firstHolder, secondHolder] = [openResolver(), addHolder(), addHolder()];
  const [sent] = await resolver.sendToHolders([firstHolder.selected, secondHolder.selected], QUERY, WISH);
  const buildMatch = (day) => ({ id: day, matchedAt: `2026-01-0${day}T00:00:00Z` });
  stubMatches(firstHolder, [buildMatch(1), buildMatch(3)]);
  stubMatches(secondHolder, [buildMatch(2)]);
  expect(await resolver.pollMatches({ intentCodes: [sent.intentCode] })).toHaveLength(1);
  await resolver.pollMatches();
  const [newestMatch] = await resolver.listSavedMatches();
  await Promise.all([
    resolver.markMatchesRead([newestMatch.id]),
    resolver.markMatchesRead([newestMatch.id, "unknown"]),
  ]);
  await resolver.pollMatches();
  expect(
    (await resolver.listSavedMatches()).map(({ match, holder, isRead }) => [match.id, holder.host, isRead]),
  ).toEqual([
    [3, firstHolder.host, true],
    [2, secondHolder.host, false],
    [1, firstHolder.host, false],
  ]);
});
