import { expect, it } from "vitest";
import { getFullReadDelayRange, isFullReadDue, needsFullRead } from "../../../../mirror/domain/full-read-schedule.ts";
import { DAY, HOUR, MINUTE } from "../../../../schemas/rules/limits.ts";

it("schedules a whole read after 2 to 14 hours by default, and never later", () => {
  expect(getFullReadDelayRange(15 * MINUTE)).toEqual([2 * HOUR, 14 * HOUR]);
  expect(getFullReadDelayRange(DAY)).toEqual([2 * HOUR, 14 * HOUR]);
});

it("makes the read due after a backward step of the clock", () => {
  expect([HOUR, DAY, 0].map((nextFullReadAt) => isFullReadDue(nextFullReadAt, 0))).toEqual([false, true, true]);
});

it("reads the whole list once before a difference in serverName can become final", () => {
  const isFullReadNeeded = (field, now, lastFullReadAt) =>
    needsFullRead(
      { dueAt: 12 * HOUR, comparison: { verdict: "pending", differences: [{ field }] } },
      { now, lastFullReadAt, syncIntervalMs: HOUR },
    );
  expect(isFullReadNeeded("servers[url].serverName", 9 * HOUR, 0)).toBe(false);
  expect(isFullReadNeeded("servers[url].serverName", 10 * HOUR, 0)).toBe(true);
  expect(isFullReadNeeded("servers[url].serverName", 11 * HOUR, 10 * HOUR)).toBe(false);
  expect(isFullReadNeeded("operator.name", 10 * HOUR, 0)).toBe(false);
});
