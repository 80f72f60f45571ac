import { expect, it } from "vitest";
import { measurePollCost } from "../../support/resolver/intents/poll-cost.ts";
import { useSenderFixture } from "../../support/resolver/intents/sender-fixture.ts";

const fixture = useSenderFixture();

it("polls 10,000 open wishes with one request each and a linear number of store rows", {
  timeout: 200_000,
}, async () => {
  const baseline = await measurePollCost(fixture, 100);
  const cost = await measurePollCost(fixture, 10_000);
  expect(cost).toMatchObject({ requestCount: 10_000, matchCount: 10_000 });
  expect(cost.rowCount).toBeLessThan(baseline.rowCount * 101);
});
