import { describe, expect, it } from "vitest";
import { isDue } from "../../../../mirror/domain/due-time.ts";
import { DAY, HOUR, MINUTE } from "../../../../schemas/rules/limits.ts";
import { buildCheck, buildUnusableCheck, recordCheck, START_TIME } from "../../../support/mirror/check-fixtures.ts";

const listedRecord = recordCheck(undefined, buildCheck(), START_TIME);

describe("§5 the next check", () => {
  it("is due 6 hours after the last one, with up to 10% jitter", () => {
    expect(listedRecord.dueAt).toBe(START_TIME + 6 * HOUR);
    expect(recordCheck(listedRecord, buildCheck(), START_TIME, { jitter: 1 }).dueAt).toBe(START_TIME + 6.6 * HOUR);
  });

  it.each([
    [6 * HOUR, [5, 30, 360, 360]],
    [10 * MINUTE, [5, 10, 10, 10]],
  ])("of a failing server with an interval of %i ms is due after %j minutes", (intervalMs, expectedMinutes) => {
    let record = listedRecord;
    const delayMinutes = expectedMinutes.map(() => {
      const now = record.dueAt;
      record = recordCheck(record, buildUnusableCheck("connection"), now, { intervalMs });
      return (record.dueAt - now) / MINUTE;
    });
    expect(delayMinutes).toEqual(expectedMinutes);
  });

  it("meets a resubmission's deadline even if another check finishes first", () => {
    const recheckBy = START_TIME + 10 * MINUTE;
    const record = recordCheck({ ...listedRecord, recheckBy }, buildCheck(), START_TIME + MINUTE);
    expect(record.dueAt).toBe(recheckBy);
    expect(recordCheck(record, buildCheck(), recheckBy).dueAt).toBe(recheckBy + 6 * HOUR);
  });

  it("is due now if dueAt was set with a longer interval or a wrong clock", () => {
    expect(isDue(listedRecord, START_TIME, 6 * HOUR)).toBe(false);
    expect(isDue(listedRecord, START_TIME, MINUTE)).toBe(true);
    expect(isDue(listedRecord, START_TIME - 400 * DAY, 6 * HOUR)).toBe(true);
  });
});
