import { expect, it } from "vitest";
import { getNextPublishTime, getNextSequence } from "../../../../mirror/domain/snapshot-head.ts";
import { DAY, HOUR, MINUTE } from "../../../../schemas/rules/limits.ts";
import { START_TIME } from "../../../support/mirror/check-fixtures.ts";

const head = { sequence: START_TIME, revision: 5, sources: "", list: { generatedAt: START_TIME } };
const getDelayMs = (revisions, now = START_TIME) =>
  getNextPublishTime(head, { revisions, sources: "", isListReady: true }, now) - now;

it.each([
  ["a significant change", { latest: 6, significant: 6 }, 0],
  ["a new check time", { latest: 6, significant: 5 }, 15 * MINUTE],
  ["an unchanged list", { latest: 5, significant: 5 }, 50 * MINUTE],
])("schedules the next snapshot for %s", (_name, revisions, expectedDelayMs) => {
  expect(getDelayMs(revisions)).toBe(expectedDelayMs);
});

it("increments the sequence when the clock goes back, but discards one that is more than a day ahead", () => {
  const times = [START_TIME + 5, START_TIME - HOUR, START_TIME - 2 * DAY];
  expect(times.map((now) => getNextSequence(head, now))).toEqual([
    START_TIME + 5,
    START_TIME + 1,
    START_TIME - 2 * DAY,
  ]);
  expect(getDelayMs({ latest: 5, significant: 5 }, START_TIME - 2 * DAY)).toBe(0);
});
