import { describe, expect, it } from "vitest";
import { toClaim } from "../../../../mirror/domain/claims.ts";
import { getListedEntry } from "../../../../mirror/domain/host-record.ts";
import { DAY, HOUR } from "../../../../schemas/rules/limits.ts";
import {
  buildCheck,
  buildUnusableCheck,
  recordCheck,
  START_TIME,
  WITHDRAWN_CHECK,
} from "../../../support/mirror/check-fixtures.ts";
import { MIRROR_CONFIG, simulateMirror } from "../../../support/mirror/simulate-mirror.ts";

const { graceMs, syncIntervalMs } = MIRROR_CONFIG;
const TAMPER_TIME = START_TIME + 10 * DAY;
const honestClaim = toClaim(recordCheck(undefined, buildCheck(), START_TIME).entry);
const [honestServer] = honestClaim.servers;
const withServer = (fields) => ({ ...honestClaim, servers: [{ ...honestServer, ...fields }] });
const withDeclared = (fields) => withServer({ declared: { ...honestServer.declared, ...fields } });
const falseUrlClaim = withDeclared({ url: "https://other.example/mcp" });
const falseStatusClaim = withServer({ active: false, failing: true });

describe("in 30 simulated days", () => {
  it("an honest upstream never gets a false final verdict, despite outages of either side, one-sided blocks and renames", () => {
    const verdicts = new Set();
    const falsePositives = new Map();
    for (let seed = 1; seed <= 100; seed++) {
      let previousVerdict;
      for (const { now, mirrorRecord, unlistedMs } of simulateMirror(seed, { hasRandomEvents: true })) {
        const { verdict, reason, differences } = mirrorRecord?.comparison ?? {};
        verdicts.add(verdict);
        // A holder that rejoins while it blocks upstream really is omitted.
        const isFalseOmission = verdict === "omitted" && previousVerdict !== "omitted" && unlistedMs < graceMs;
        const isFalsePositive = (verdict === "differs" && !reason) || isFalseOmission;
        previousVerdict = verdict;
        if (isFalsePositive && !falsePositives.has(seed)) falsePositives.set(seed, { now, verdict, differences });
      }
    }
    expect([...falsePositives]).toEqual([]);
    expect([...verdicts]).toEqual(
      expect.arrayContaining(["confirmed", "pending", "unverifiable", "differs", undefined]),
    );
  });

  it.each([
    ["a false operator", "differs", { ...honestClaim, operator: { ...honestClaim.operator, name: "Other" } }],
    ["a false URL", "differs", falseUrlClaim],
    ["a false country", "differs", withDeclared({ countries: ["AT"] })],
    ["a false status", "differs", falseStatusClaim],
    ["a withdrawn host that stays listed", "differs", honestClaim, WITHDRAWN_CHECK],
    ["a host that requests no listing", "differs", honestClaim, buildUnusableCheck("listing-not-requested")],
    ["a dropped host", "omitted", "dropped"],
  ])("%s becomes %s within one sync, one check and the grace period", (_name, expectedVerdict, claim, check) => {
    for (let seed = 1; seed <= 3; seed++) {
      const steps = [
        ...simulateMirror(seed, {
          tamperClaim: (original, now) => (now >= TAMPER_TIME ? claim : original),
          overrideCheck: (now) => (now >= TAMPER_TIME ? check : undefined),
        }),
      ];
      const verdicts = steps.map(({ mirrorRecord }) => mirrorRecord.comparison.verdict);
      const firstIndex = verdicts.indexOf(expectedVerdict);
      expect(steps[firstIndex].now - TAMPER_TIME).toBeGreaterThanOrEqual(graceMs);
      expect(steps[firstIndex].now - TAMPER_TIME).toBeLessThanOrEqual(syncIntervalMs + 6.6 * HOUR + graceMs);
      expect(new Set(verdicts.slice(firstIndex))).toEqual(new Set([expectedVerdict]));
      const entry = getListedEntry(steps.at(-1).mirrorRecord);
      expect(entry && toClaim(entry)).toEqual(check || expectedVerdict === "omitted" ? undefined : honestClaim);
    }
  });

  it.each([
    ["a false URL", syncIntervalMs, "differs", () => falseUrlClaim],
    ["a false URL", DAY, "differs", () => falseUrlClaim],
    ["a new false URL", syncIntervalMs, "differs", (cycle) => withDeclared({ url: `https://${cycle}.example/mcp` })],
    ["a false status", syncIntervalMs, "differs", () => falseStatusClaim],
    ["an omission", syncIntervalMs, "omitted", () => "dropped"],
  ])(
    "%s for 11 hours, repeated after %i honest ms, becomes %s in the second cycle",
    (_name, honestMs, expectedVerdict, getClaim) => {
      const cycleMs = 11 * HOUR + honestMs;
      const getCycle = (now) => Math.floor((now - TAMPER_TIME) / cycleMs);
      const tamperClaim = (original, now) =>
        now >= TAMPER_TIME && (now - TAMPER_TIME) % cycleMs < 11 * HOUR ? getClaim(getCycle(now)) : original;
      const steps = [...simulateMirror(1, { tamperClaim })];
      const { now } = steps.find(({ mirrorRecord }) => mirrorRecord.comparison.verdict === expectedVerdict);
      expect(getCycle(now)).toBe(1);
    },
  );
});
