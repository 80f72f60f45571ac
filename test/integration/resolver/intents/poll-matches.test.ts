import { describe, expect, it } from "vitest";
import { DAY } from "../../../../schemas/rules/limits.ts";
import { createTempDirectory } from "../../../support/cli.ts";
import {
  buildTextContent,
  interceptToolCalls,
  QUERY,
  stubToolResult,
  useSenderFixture,
  WISH,
} from "../../../support/resolver/intents/sender-fixture.ts";

const fixture = useSenderFixture();
const { addHolder, openResolver } = fixture;

const START_MS = Date.parse("2026-01-01T00:00:00Z");
const buildMatch = (id, offsetMs = id * 1000) => ({ id, matchedAt: new Date(START_MS + offsetMs).toISOString() });

/** Publishes a wish to a holder that serves `matches` oldest first, in pages of three. */
async function publishToPagingHolder(resolver, matches, { isInclusive = false } = {}) {
  const holder = addHolder();
  await resolver.send(holder.selected, QUERY, WISH);
  interceptToolCalls(
    holder,
    ({
      params: {
        arguments: { since = "" },
      },
      reply,
    }) => {
      const rest = matches.filter(({ matchedAt }) => matchedAt > since || (isInclusive && matchedAt === since));
      const structuredContent = { found: true, status: "active", matches: rest.slice(0, 3), more: rest.length > 3 };
      reply({ result: { content: [], structuredContent } });
    },
  );
  return holder;
}

const pollIds = async (resolver) =>
  (await resolver.pollMatches()).flatMap(({ matches }) => matches.map(({ id }) => id));

describe("pollMatches", () => {
  it.each([false, true])("follows more and returns each match once (since is inclusive: %s)", async (isInclusive) => {
    const home = createTempDirectory();
    // Matches 3 and 4 have the same time and are on different pages.
    const matches = [buildMatch(1), buildMatch(2), buildMatch(3), buildMatch(4, 3000), buildMatch(5), buildMatch(6)];
    const holder = await publishToPagingHolder(openResolver({ home }), matches, { isInclusive });
    expect(await pollIds(openResolver({ home }))).toEqual([1, 2, 3, 4, 5, 6]);

    const resolver = openResolver({ home });
    holder.receivedRequests.length = 0;
    expect([await pollIds(resolver), holder.getToolCalls().length]).toEqual([[], 1]);
    matches.push(buildMatch(7, 6000), buildMatch(8));
    expect(await pollIds(resolver)).toEqual([7, 8]);
  });

  it.each([false, true])("moves past a full page of equal times (since is inclusive: %s)", async (isInclusive) => {
    const resolver = openResolver();
    await publishToPagingHolder(resolver, [...[1, 2, 3].map((id) => buildMatch(id, 0)), buildMatch(4)], {
      isInclusive,
    });
    expect(await pollIds(resolver)).toEqual([1, 2, 3, 4]);
  });

  it("does not let a match that is dated in the future hide later ones", async () => {
    const [resolver, matches] = [openResolver(), [buildMatch(1), buildMatch(9, 36_500 * DAY)]];
    await publishToPagingHolder(resolver, matches);
    expect(await pollIds(resolver)).toEqual([1, 9]);
    matches.splice(1, 0, buildMatch(2));
    expect(await pollIds(resolver)).toEqual([2]);
  });

  it("deduplicates matches without an id or a time, and reports a more that it cannot follow", async () => {
    const resolver = openResolver();
    const holder = await publishToPagingHolder(resolver, []);
    stubToolResult(holder, { structuredContent: { matches: [{ title: "a" }], more: true } });
    expect(await resolver.pollMatches()).toMatchObject([{ matches: [{ title: "a" }], more: true }]);
    stubToolResult(holder, { structuredContent: { matches: [{ title: "b" }, { title: "a" }] } });
    expect(await resolver.pollMatches()).toMatchObject([{ matches: [{ title: "b" }], more: false }]);
  });

  it("returns a match to only one of two concurrent calls", async () => {
    const resolver = openResolver();
    await publishToPagingHolder(resolver, [buildMatch(1)]);
    expect((await Promise.all([pollIds(resolver), pollIds(resolver)])).flat()).toEqual([1]);
  });

  it("reports a failing holder, skips closed wishes, and saves each status", async () => {
    const resolver = openResolver();
    const [workingHolder, failingHolder, withdrawnHolder] = [addHolder(), addHolder(), addHolder()];
    const sendWish = async (holder) => (await resolver.send(holder.selected, QUERY, WISH)).intentCode;
    workingHolder.recordConsent(await sendWish(workingHolder));
    await resolver.withdraw(await sendWish(withdrawnHolder));
    fixture.now += 1;
    await sendWish(failingHolder);
    stubToolResult(failingHolder, { content: buildTextContent("Under maintenance") });

    const [failedPoll, poll, ...otherPolls] = await resolver.pollMatches();
    expect(failedPoll).toMatchObject({
      matches: [],
      error: { code: "holder-refused", holderSays: "Under maintenance" },
    });
    expect(poll).toMatchObject({ holder: { host: workingHolder.host }, wish: WISH, status: "active" });
    expect([poll.matches.length, otherPolls]).toEqual([3, []]);
    expect(await resolver.listIntents()).toContainEqual(expect.objectContaining({ id: poll.id, status: "active" }));
  });

  it("reuses the sessions of concurrent requests, replaces dead ones, and ends all of them on close", async () => {
    const [resolver, holder] = [openResolver(), addHolder()];
    for (const statement of ["kombi", "sedan", "SUV"]) await resolver.send(holder.selected, QUERY, { statement });
    const countSessions = () =>
      holder.receivedRequests.filter(({ message }) => message?.method === "initialize").length;
    await resolver.pollMatches();
    const sessionCount = countSessions();
    await resolver.pollMatches();
    expect(countSessions()).toBe(sessionCount);
    holder.restart();
    expect((await resolver.pollMatches()).map(({ error }) => error)).toEqual([undefined, undefined, undefined]);
    await resolver.close();
    expect(holder.sessions.size).toBe(0);
  });

  it("loses no match to an abort", async () => {
    const [resolver, controller] = [openResolver(), new AbortController()];
    const holder = await publishToPagingHolder(
      resolver,
      [1, 2, 3, 4].map((id) => buildMatch(id)),
    );
    const { intercept } = holder;
    holder.intercept = (request, ...rest) => {
      if (request.message?.params?.arguments?.since) controller.abort();
      return intercept(request, ...rest);
    };
    await expect(resolver.pollMatches({ signal: controller.signal })).rejects.toMatchObject({ name: "AbortError" });
    expect(await pollIds(resolver)).toEqual([1, 2, 3, 4]);
  });
});
