import { expect, it, onTestFinished, vi } from "vitest";
import { createInbox } from "../../../../desktop/server/inbox.ts";
import { HOUR } from "../../../../schemas/rules/limits.ts";
import { stubMatches } from "../../../support/resolver/intents/holder-faults.ts";
import { QUERY, useSenderFixture, WISH } from "../../../support/resolver/intents/sender-fixture.ts";

const { addHolder, openResolver } = useSenderFixture();

/** One wish at three holders, each of which has one match. */
async function setUpInbox() {
  const [resolver, holders] = [openResolver(), [addHolder(), addHolder(), addHolder()]];
  for (const holder of holders) stubMatches(holder, [{ id: 1 }]);
  const records = await resolver.sendToHolders(
    holders.map(({ selected }) => selected),
    QUERY,
    WISH,
  );
  const onNotification = vi.fn();
  const closeSignal = new AbortController().signal;
  const inbox = createInbox({ resolver, closeSignal, onCountsChange() {}, onNotification });
  const pollRecord = ({ intentCode }) => inbox.pollAndNotify({ intentCodes: [intentCode] });
  return { resolver, holders, records, inbox, onNotification, pollRecord };
}

it("notifies once for a wish whose holders are polled separately, and again for another wish", async () => {
  const { resolver, holders, records, inbox, onNotification, pollRecord } = await setUpInbox();
  await Promise.all(records.slice(0, 2).map(pollRecord));
  await pollRecord(records[2]);
  expect([inbox.getCounts().unreadMatchCount, onNotification.mock.calls]).toEqual([3, [["matches"]]]);
  await pollRecord(await resolver.send(holders[0].selected, QUERY, { statement: "sedan" }));
  expect(onNotification).toHaveBeenCalledTimes(2);
});

it("notifies again once the matches are read, or after an hour", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  const { resolver, records, inbox, onNotification, pollRecord } = await setUpInbox();
  await pollRecord(records[0]);
  await resolver.markMatchesRead((await resolver.listSavedMatches()).map(({ id }) => id));
  await inbox.refreshCounts();
  await pollRecord(records[1]);
  expect(onNotification).toHaveBeenCalledTimes(2);
  vi.setSystemTime(Date.now() + HOUR);
  await pollRecord(records[2]);
  expect(onNotification).toHaveBeenCalledTimes(3);
});
