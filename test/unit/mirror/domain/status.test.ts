import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { computeCapacityUsage, isWithinLimits } from "../../../../mirror/domain/capacity.ts";
import { hasSignificantChange } from "../../../../mirror/domain/change-detection.ts";
import { getRecentDays } from "../../../../mirror/domain/history.ts";
import { validate } from "../../../../schemas/json/generated/registry.ts";
import { DAY, HOUR, limits } from "../../../../schemas/rules/limits.ts";
import { problemKinds } from "../../../../schemas/rules/problems.ts";
import {
  buildCheck,
  buildServerCheck,
  buildUnusableCheck,
  recordCheck,
  START_TIME,
  WITHDRAWN_CHECK,
} from "../../../support/mirror/check-fixtures.ts";

const listedRecord = recordCheck(undefined, buildCheck(), START_TIME);
const getObserved = (record) => record.entry.servers[0].observed;
const formatTime = (time) => new Date(time).toISOString();

describe("applyCheck", () => {
  it("§6.1 retains the entry and lastOkAt during a failure, and is active again at the first pass", () => {
    const failed = recordCheck(listedRecord, buildCheck({ code: "timeout" }), START_TIME + HOUR);
    expect(getObserved(failed)).toMatchObject({
      status: "unreachable",
      checkedAt: formatTime(START_TIME + HOUR),
      lastOkAt: formatTime(START_TIME),
      problem: problemKinds.timeout.summary,
    });
    const recovered = getObserved(recordCheck(failed, buildCheck(), START_TIME + 2 * HOUR));
    expect(recovered).toMatchObject({
      status: "active",
      lastOkAt: formatTime(START_TIME + 2 * HOUR),
      problem: undefined,
    });
  });

  it("§6.2 retains the last valid content when the descriptor is unreachable", () => {
    const record = recordCheck(listedRecord, buildUnusableCheck("dns"), START_TIME + HOUR);
    expect(record.entry.declared).toEqual(listedRecord.entry.declared);
    expect(getObserved(record)).toMatchObject({ status: "unreachable", problem: problemKinds.dns.summary });
  });

  it("leaves a server with another binding unchecked when the descriptor is unreachable", () => {
    const restServer = {
      ...buildServerCheck({ url: "https://cars.example/api", binding: "rest" }),
      status: "unchecked",
    };
    const record = recordCheck(undefined, buildCheck({ servers: [buildServerCheck(), restServer] }), START_TIME);
    const { entry } = recordCheck(record, buildUnusableCheck("dns"), START_TIME + HOUR);
    expect(entry.servers.map(({ observed }) => observed.status)).toEqual(["unreachable", "unchecked"]);
  });

  it("§6.3 treats a missing listing as a failure, not as a withdrawal", () => {
    const record = recordCheck(listedRecord, buildUnusableCheck("listing-not-requested"), START_TIME + HOUR);
    expect(getObserved(record).status).toBe("non-conformant");
    expect(recordCheck(listedRecord, WITHDRAWN_CHECK, START_TIME + HOUR).entry).toBeUndefined();
  });

  it("records when the host was listed and since when it has been failing", () => {
    const firstFailure = recordCheck(listedRecord, buildCheck({ code: "tls" }), START_TIME + HOUR);
    const secondFailure = recordCheck(firstFailure, buildUnusableCheck("dns"), START_TIME + 2 * HOUR);
    expect(secondFailure).toMatchObject({ listedAt: START_TIME, failingSince: START_TIME + HOUR });
    const recovered = recordCheck(secondFailure, buildCheck(), START_TIME + 3 * HOUR);
    expect(recovered).toMatchObject({ listedAt: START_TIME, failingSince: undefined });
  });

  it("refuses a change that would exceed the limits of the list", () => {
    const record = recordCheck(listedRecord, buildCheck({ name: "Longer" }), START_TIME + HOUR, { hasCapacity: false });
    expect(record.entry.declared.operator.name).toBe("Cars");
    expect(record.lastCheck.problems[0].code).toBe("registry-full");
    for (const usage of [
      { entryCount: limits.registryEntries, byteCount: 0 },
      { entryCount: 1, byteCount: limits.registryBytes - 4200 },
    ]) {
      expect(isWithinLimits(computeCapacityUsage(usage, undefined, listedRecord.entry))).toBe(false);
    }
  });

  it("§6 produces a valid entry within its reserved size for any sequence of checks", () => {
    const arbitraryCheck = fc.constantFrom(
      buildCheck(),
      buildCheck({ name: "New" }),
      buildCheck({ code: "tls" }),
      ...["listing-not-requested", "address-refused", "registry-full"].map(buildUnusableCheck),
    );
    fc.assert(
      fc.property(fc.array(arbitraryCheck, { maxLength: 20 }), (checks) => {
        let [record, lastOkAt] = [listedRecord, START_TIME];
        for (const [index, check] of checks.entries()) {
          const now = START_TIME + (index + 1) * HOUR;
          record = recordCheck(record, check, now);
          if (getObserved(record).status === "active") lastOkAt = now;
          expect(getObserved(record)).toMatchObject({ checkedAt: formatTime(now), lastOkAt: formatTime(lastOkAt) });
          const json = JSON.stringify(record.entry);
          expect(json).not.toContain("text from the holder");
          const { byteCount } = computeCapacityUsage({ entryCount: 0, byteCount: 0 }, undefined, record.entry);
          expect(json.length).toBeLessThan(byteCount);
          const header = { version: "0.2", generatedAt: formatTime(now), license: "", attribution: "" };
          expect(validate({ ...header, entries: [JSON.parse(json)] })).toBe(true);
        }
      }),
    );
  });

  it("makes no significant change if only the check time is new", () => {
    const isSignificant = (check) =>
      hasSignificantChange(listedRecord, recordCheck(listedRecord, check, START_TIME + HOUR));
    expect([buildCheck(), buildCheck({ countries: ["CZ"] })].map(isSignificant)).toEqual([false, true]);
  });
});

describe("history", () => {
  it("has one result per day for 30 days", () => {
    const mixedDay = recordCheck(listedRecord, buildUnusableCheck("dns"), START_TIME + HOUR);
    const failedDay = recordCheck(mixedDay, buildUnusableCheck("dns"), START_TIME + 2 * DAY);
    const record = recordCheck(failedDay, buildCheck(), START_TIME + 3 * DAY);
    const days = getRecentDays(record.history, START_TIME + 4 * DAY);
    expect(days).toHaveLength(30);
    expect(days.slice(-5).map(({ result }) => result)).toEqual(["mixed", "unchecked", "failed", "passed", "unchecked"]);
    expect(days.at(-5).date).toBe("2027-01-04");
    expect(recordCheck(record, buildCheck(), START_TIME + 90 * DAY).history.marks).toBe("+");
  });

  it("marks a day as mixed if one of two servers fails", () => {
    const servers = [buildServerCheck(), buildServerCheck({ url: "https://cars.example/other", code: "timeout" })];
    const { history } = recordCheck(undefined, buildCheck({ servers }), START_TIME);
    expect(getRecentDays(history, START_TIME).at(-1).result).toBe("mixed");
  });
});
