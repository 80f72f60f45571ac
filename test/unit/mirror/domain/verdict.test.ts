import fc from "fast-check";
import { describe, expect, it } from "vitest";
import { toClaim } from "../../../../mirror/domain/claims.ts";
import { getListedEntry } from "../../../../mirror/domain/host-record.ts";
import { applyClaim, computeVerdict } from "../../../../mirror/domain/verdict.ts";
import { DAY, HOUR } from "../../../../schemas/rules/limits.ts";
import {
  buildCheck,
  buildUnusableCheck,
  HOST,
  recordCheck,
  START_TIME,
  WITHDRAWN_CHECK,
} from "../../../support/mirror/check-fixtures.ts";

const GRACE_MS = 12 * HOUR;
const buildClaim = (options) => toClaim(recordCheck(undefined, buildCheck(options), START_TIME).entry);
const buildContext = (elapsedMs) => ({
  now: START_TIME + elapsedMs,
  graceMs: GRACE_MS,
  clockMs: elapsedMs,
  isStale: false,
});
const applyClaimAfter = (record, claim, elapsedMs) => applyClaim(record, HOST, claim, buildContext(elapsedMs));
const applyCheckAfter = (record, check, elapsedMs, overrides = {}) =>
  computeVerdict(recordCheck(record, check, START_TIME + elapsedMs), { ...buildContext(elapsedMs), ...overrides });

const falseClaim = buildClaim({ name: "Other" });
const uncheckedRecord = applyClaimAfter(undefined, falseClaim, 0);
const disputedRecord = applyCheckAfter(uncheckedRecord, buildCheck(), 0);
const confirmedRecord = applyCheckAfter(applyClaimAfter(undefined, buildClaim(), 0), buildCheck(), 0);

describe("a difference", () => {
  it("stays pending while upstream is unreadable", () => {
    expect(applyCheckAfter(disputedRecord, buildCheck(), DAY, { isStale: true }).comparison.verdict).toBe("pending");
    expect(applyCheckAfter(disputedRecord, buildCheck(), DAY).comparison.verdict).toBe("differs");
  });

  it("becomes final only after a check, and a different false claim does not restart the grace period", () => {
    const record = applyClaimAfter(disputedRecord, buildClaim({ name: "Third" }), DAY);
    expect(record).toMatchObject({ dueAt: START_TIME + DAY, comparison: { verdict: "pending", since: START_TIME } });
    expect(applyCheckAfter(record, buildCheck(), DAY).comparison.verdict).toBe("differs");
  });

  it.each(["http-status", "content-type"])("gets a full grace period after a block of this mirror with %s", (code) => {
    const blocked = applyCheckAfter(
      applyCheckAfter(confirmedRecord, buildUnusableCheck(code), HOUR),
      buildUnusableCheck(code),
      DAY,
    );
    expect(blocked.comparison.reason).toBeDefined();
    const renamedCheck = buildCheck({ name: "Renamed" });
    const unblocked = applyCheckAfter(blocked, renamedCheck, 2 * DAY);
    const verdicts = [0, 11, 12].map(
      (hours) => applyCheckAfter(unblocked, renamedCheck, 2 * DAY + hours * HOUR).comparison.verdict,
    );
    expect(verdicts).toEqual(["pending", "pending", "differs"]);
  });

  it("has a neutral reason if upstream alone reports a failure, even with outdated content", () => {
    const record = applyClaimAfter(confirmedRecord, buildClaim({ name: "Old name", code: "http-status" }), 0);
    const { comparison } = applyCheckAfter(record, buildCheck(), DAY);
    expect(comparison).toMatchObject({ verdict: "differs", reason: expect.stringContaining("blocking upstream") });
  });

  it("has no reason if upstream reports a server with a contact field as active", () => {
    const check = buildCheck({ code: "contact-field" });
    const { comparison } = applyCheckAfter(applyCheckAfter(confirmedRecord, check, HOUR), check, DAY);
    expect(comparison).toMatchObject({ verdict: "differs", reason: undefined });
  });

  it("is unverifiable if the host is unreachable or fails only a rule beyond the specification", () => {
    const checks = [
      buildUnusableCheck("dns"),
      buildUnusableCheck("registry-full"),
      buildCheck({ name: "Other", code: "timeout" }),
    ];
    for (const check of checks) {
      const record = applyCheckAfter(applyCheckAfter(uncheckedRecord, check, 0), check, DAY);
      expect(record.comparison).toMatchObject({ verdict: "unverifiable", reason: expect.any(String) });
      expect(getListedEntry(record)).toBeUndefined();
    }
  });
});

describe("a dropped host", () => {
  it("is unlisted immediately, unless the operator keeps it", () => {
    const keptRecord = { ...confirmedRecord, comparison: { ...confirmedRecord.comparison, kept: true } };
    const entries = [confirmedRecord, keptRecord].map((record) =>
      getListedEntry(applyClaimAfter(record, "dropped", HOUR)),
    );
    expect(entries).toEqual([undefined, confirmedRecord.entry]);
  });

  it("is listed again only if upstream lists it again", () => {
    const omitted = applyCheckAfter(applyClaimAfter(disputedRecord, "dropped", 0), buildCheck(), DAY);
    const recovered = applyCheckAfter(
      applyCheckAfter(omitted, buildUnusableCheck("dns"), 2 * DAY),
      buildCheck(),
      3 * DAY,
    );
    expect(omitted.comparison.verdict).toBe("omitted");
    expect([getListedEntry(omitted), getListedEntry(recovered)]).toEqual([undefined, undefined]);
    expect(
      getListedEntry(applyCheckAfter(applyClaimAfter(recovered, falseClaim, 4 * DAY), buildCheck(), 4 * DAY)).id,
    ).toBe(HOST);
  });
});

it("ignores a peer's claim about a known host", () => {
  expect(applyClaimAfter(disputedRecord, "peer", 0)).toBe(disputedRecord);
});

it("publishes only observed content and no early verdict, for any sequence of claims and checks", () => {
  const checks = [
    buildCheck(),
    buildCheck({ code: "tls" }),
    ...["listing-not-requested", "dns"].map(buildUnusableCheck),
  ];
  const arbitraryEvent = fc.oneof(
    fc.record({ check: fc.constantFrom(...checks, WITHDRAWN_CHECK) }),
    fc.record({ claim: fc.constantFrom(falseClaim, "dropped", "peer") }),
  );
  fc.assert(
    fc.property(fc.array(fc.tuple(arbitraryEvent, fc.nat(20)), { maxLength: 25 }), (events) => {
      let [record, elapsedMs] = [uncheckedRecord, 0];
      for (const [{ claim, check }, hours] of events) {
        elapsedMs += hours * HOUR;
        record = claim
          ? applyClaimAfter(record, claim, elapsedMs)
          : record && applyCheckAfter(record, check, elapsedMs);
        const entry = record && getListedEntry(record);
        expect(entry?.declared.operator.name ?? "Cars").toBe("Cars");
        if (check === WITHDRAWN_CHECK || record?.comparison.claim === "peer") expect(entry).toBeUndefined();
        const isFinal = ["differs", "omitted"].includes(record?.comparison.verdict);
        if (isFinal) expect(elapsedMs).toBeGreaterThanOrEqual(GRACE_MS);
      }
    }),
  );
});
