import { evaluateClaimedHost, evaluateUnclaimedHost, type Finding } from "./findings.ts";
import { type GraceTimerUpdate, getRemainingGraceMs, updateGraceTimer } from "./grace-timer.ts";
import type { Comparison, HostRecord } from "./host-record.ts";

export interface VerdictContext {
  now: number;
  graceMs: number;
  /** The comparison clock: the total time for which this mirror has been able to read upstream. */
  clockMs: number;
  /** Upstream cannot be read at present, so its list may already agree with this mirror. */
  isStale: boolean;
}

/** An unreliable holder causes explained differences on an honest upstream, so they decay faster. */
const DECAY_RATES = { explained: 1, unexplained: 0.1 };

type TimerName = keyof typeof DECAY_RATES;

/** Stores upstream's new claim. If it contradicts the last check, the host is due immediately. */
export function applyClaim(
  record: HostRecord | undefined,
  host: string,
  claim: Comparison["claim"],
  context: VerdictContext,
): HostRecord | undefined {
  const { now } = context;
  const previous = record?.comparison;
  if (previous && claim === "peer") return record;
  if (record?.lastCheck && previous && !needsContent(record)) {
    const updated = updateComparison({ ...record, comparison: { ...previous, claim } }, "claim", context);
    return updated?.comparison?.differences.length ? { ...updated, dueAt: now } : updated;
  }
  if (claim === "dropped" && !previous?.kept) return undefined;
  const graceTimers = updateGraceTimers(previous, "paused", "claim", context);
  const comparison: Comparison = { claim, kept: previous?.kept, verdict: "pending", since: now, differences: [] };
  return { ...record, host, dueAt: now, lastCheck: undefined, comparison: { ...comparison, graceTimers } };
}

/** Updates the verdict after a check. Returns undefined if the record can be deleted. */
export function computeVerdict(record: HostRecord, context: VerdictContext): HostRecord | undefined {
  const { now, graceMs, isStale } = context;
  const isFirstCheck = record.comparison?.verdict === "pending" && record.comparison.differences.length === 0;
  const updated = updateComparison(record, isFirstCheck ? "firstCheck" : "check", context);
  if (updated?.comparison?.verdict !== "pending") return updated;
  const timer = Object.values(updated.comparison.graceTimers ?? {}).find((timer) => timer?.state === "running");
  const delayMs = timer && !isStale ? getRemainingGraceMs(timer, graceMs) : graceMs;
  return { ...updated, dueAt: Math.min(updated.dueAt, now + delayMs) };
}

/** Whether the last check read the descriptor but discarded its content, because the host was not listed. */
export function needsContent({ lastCheck, entry }: HostRecord): boolean {
  return lastCheck?.listingStatus === "requested" && !entry;
}

function updateComparison(
  record: HostRecord,
  trigger: GraceTimerUpdate["trigger"],
  context: VerdictContext,
): HostRecord | undefined {
  const { now, graceMs, isStale } = context;
  const { comparison: previous, lastCheck } = record;
  if (!previous || !lastCheck) return record;
  const { claim, kept } = previous;
  const finding =
    typeof claim === "object"
      ? evaluateClaimedHost(record, claim, lastCheck)
      : evaluateUnclaimedHost(record, lastCheck, now);
  if (!finding) return undefined;

  const { finalVerdict, differences, reason } = finding;
  const selection = selectGraceTimer(finding);
  const graceTimers = updateGraceTimers(previous, selection, trigger, context);
  const timer = selection === "paused" || selection === "stopped" ? undefined : graceTimers?.[selection];
  // Only a fresh check ends a grace period, and losing a neutral reason needs a grace period of its own.
  const isAlreadyFinal = previous.verdict === finalVerdict && (reason !== undefined || previous.reason === undefined);
  const isFinal =
    !timer || isAlreadyFinal || (trigger !== "claim" && !isStale && getRemainingGraceMs(timer, graceMs) <= 0);
  const since = isSameCondition(previous, finding) ? previous.since : now;
  const verdict = isFinal ? finalVerdict : "pending";
  const removalClass = typeof claim === "object" ? undefined : previous.removalClass;
  return {
    ...record,
    entry: typeof claim === "object" || kept ? record.entry : undefined,
    comparison: { claim, kept, removalClass, verdict, since, differences, reason, graceTimers },
  };
}

/** The timer that runs for `finding`, or else the state of both timers. */
function selectGraceTimer({ finalVerdict, reason }: Finding): TimerName | "paused" | "stopped" {
  if (finalVerdict === "confirmed") return "stopped";
  if (finalVerdict === "unverifiable") return "paused";
  return reason ? "explained" : "unexplained";
}

function updateGraceTimers(
  previous: Comparison | undefined,
  selection: ReturnType<typeof selectGraceTimer>,
  trigger: GraceTimerUpdate["trigger"],
  { clockMs, graceMs }: VerdictContext,
): Comparison["graceTimers"] {
  const [explained, unexplained] = (["explained", "unexplained"] as const).map((name) => {
    const state = selection === name ? "running" : selection === "stopped" ? "stopped" : "paused";
    const update = { state, trigger, clockMs, graceMs, decayRate: DECAY_RATES[name] } as const;
    return updateGraceTimer(previous?.graceTimers?.[name], update);
  });
  return (explained ?? unexplained) && { explained, unexplained };
}

/** `since` restarts when the two sides start or stop disagreeing, but not when only the differences change. */
function isSameCondition(previous: Comparison, { finalVerdict, differences }: Finding): boolean {
  return differences.length > 0
    ? previous.differences.length > 0
    : previous.differences.length === 0 && previous.verdict === finalVerdict;
}
