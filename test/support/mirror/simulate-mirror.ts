import { isDeepStrictEqual } from "node:util";
import fc from "fast-check";
import { toClaim } from "../../../mirror/domain/claims.ts";
import { isClaimed } from "../../../mirror/domain/host-record.ts";
import { createVerdictContext } from "../../../mirror/domain/sync-state.ts";
import { applyClaim, computeVerdict } from "../../../mirror/domain/verdict.ts";
import { DAY, HOUR, MINUTE } from "../../../schemas/rules/limits.ts";
import { buildCheck, buildUnusableCheck, HOST, recordCheck, START_TIME, WITHDRAWN_CHECK } from "./check-fixtures.ts";

export const MIRROR_CONFIG = { syncIntervalMs: 15 * MINUTE, graceMs: 12 * HOUR };
const STEP_MS = 5 * MINUTE;
const RANDOM_VALUE_COUNT = 1024;

/**
 * Simulates one holder, an upstream and a mirror for 30 days, and yields the state after each step.
 * `unlistedMs` is how long upstream has not listed a holder that requests a listing.
 * - `hasRandomEvents` adds holder changes and failures, outages of either registry, and one-sided blocks.
 * - `tamperClaim(claim, now)` replaces the claim that upstream serves.
 * - `overrideCheck(now)` may replace the result of both registries' checks.
 */
export function* simulateMirror(
  seed,
  { hasRandomEvents = false, tamperClaim = (claim, _now) => claim, overrideCheck = (_now) => undefined } = {},
) {
  const nextRandom = createRandom(seed);
  const holder = { name: "Cars", countries: ["SK"], isWithdrawn: false };
  const createFault = (values, maxGapMs, maxDurationMs) =>
    hasRandomEvents ? createIntermittentFault(nextRandom, values, maxGapMs, maxDurationMs) : () => undefined;
  const getHolderFailure = createFault(["dns", "timeout", "missing-tool"], 6 * DAY, 16 * HOUR);
  const getOutageSide = createFault(["upstream", "mirror"], 6 * DAY, 2 * DAY);
  const blocks = ["upstream", "mirror"].flatMap((side) =>
    ["http-status", "content-type"].map((code) => ({ side, code })),
  );
  const getBlock = createFault(blocks, 6 * DAY, 3 * DAY);
  let [upstreamRecord, mirrorRecord, syncState] = [undefined, undefined, {}];
  let lastConsistentAt = START_TIME;
  let nextChangeAt = hasRandomEvents ? START_TIME + nextRandom() * 2 * DAY : Infinity;

  for (let now = START_TIME; now < START_TIME + 30 * DAY; now += STEP_MS) {
    if (now >= nextChangeAt) {
      changeHolder(holder, nextRandom(), now);
      nextChangeAt = now + nextRandom() * 3 * DAY;
    }
    const [failureCode, outageSide, block] = [getHolderFailure(now), getOutageSide(now), getBlock(now)];
    const runCheck = (side) => {
      if (block?.side === side) return buildUnusableCheck(block.code);
      if (failureCode === "dns") return buildUnusableCheck("dns");
      if (holder.isWithdrawn) return WITHDRAWN_CHECK;
      return overrideCheck(now) ?? buildCheck({ name: holder.name, countries: holder.countries, code: failureCode });
    };

    if (outageSide !== "upstream" && (upstreamRecord?.dueAt ?? now) <= now) {
      const check = runCheck("upstream");
      const isListed = upstreamRecord ? check !== WITHDRAWN_CHECK : check.servers?.[0].status === "active";
      upstreamRecord = isListed ? recordCheck(upstreamRecord, check, now, { jitter: nextRandom() }) : undefined;
    }
    if (upstreamRecord || holder.isWithdrawn) lastConsistentAt = now;
    if (outageSide === "mirror") continue;
    if (now - (syncState.attemptedAt ?? 0) >= MIRROR_CONFIG.syncIntervalMs) {
      const context = createVerdictContext(syncState, MIRROR_CONFIG, now);
      syncState = { attemptedAt: now, clockMs: context.clockMs, isStale: outageSide === "upstream" };
      const claim = tamperClaim(upstreamRecord ? toClaim(upstreamRecord.entry) : "dropped", now);
      const isChanged = !isDeepStrictEqual(claim, isClaimed(mirrorRecord) ? mirrorRecord.comparison.claim : "dropped");
      if (isChanged && !syncState.isStale) mirrorRecord = applyClaim(mirrorRecord, HOST, claim, context);
    }
    if (mirrorRecord && mirrorRecord.dueAt <= now) {
      const checked = recordCheck(mirrorRecord, runCheck("mirror"), now, { jitter: nextRandom() });
      mirrorRecord = computeVerdict(checked, createVerdictContext(syncState, MIRROR_CONFIG, now));
    }
    yield { now, mirrorRecord, unlistedMs: now - lastConsistentAt };
  }
}

function createRandom(seed) {
  const values = fc.sample(fc.noBias(fc.nat(999_999)), { seed, numRuns: RANDOM_VALUE_COUNT });
  let index = 0;
  return () => values[index++ % RANDOM_VALUE_COUNT] / 1_000_000;
}

/** Returns a function of time that alternates between undefined and a random element of `values`. */
function createIntermittentFault(nextRandom, values, maxGapMs, maxDurationMs) {
  let value;
  let nextToggleAt = START_TIME + nextRandom() * maxGapMs;
  return (now) => {
    if (now < nextToggleAt) return value;
    value = value ? undefined : values[Math.floor(nextRandom() * values.length)];
    nextToggleAt = now + nextRandom() * (value ? maxDurationMs : maxGapMs);
    return value;
  };
}

function changeHolder(holder, randomValue, now) {
  if (holder.isWithdrawn || randomValue < 0.15) holder.isWithdrawn = !holder.isWithdrawn;
  else if (randomValue < 0.7) holder.name = `Cars ${now}`;
  else holder.countries = holder.countries.length === 1 ? ["CZ", "SK"] : ["SK"];
}
