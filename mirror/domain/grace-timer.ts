/**
 * Measures how long upstream and this mirror have disagreed about a host. It reads the comparison clock, which
 * advances only while this mirror is running and can read upstream.
 */
export interface GraceTimer {
  /** `paused` while the host cannot be compared, and `stopped` while both sides agree. */
  state: "running" | "paused" | "stopped";
  /** The comparison clock at the last update. */
  clockMs: number;
  /** Which side's change started the current difference. After the holder's change, upstream may simply lag. */
  startedBy: "upstream" | "holder";
  /** The duration of the current difference. */
  elapsedMs: number;
  /** The duration of earlier differences that upstream started. */
  carriedMs: number;
}

export interface GraceTimerUpdate extends Pick<GraceTimer, "state" | "clockMs"> {
  /** What has changed: upstream's claim, or this mirror's observation. */
  trigger: "claim" | "check" | "firstCheck";
  graceMs: number;
  /** The milliseconds removed from `carriedMs` per millisecond of agreement. */
  decayRate: number;
}

/** Returns undefined if the timer is not running and holds no time. */
export function updateGraceTimer(timer: GraceTimer | undefined, update: GraceTimerUpdate): GraceTimer | undefined {
  const { state, clockMs, trigger, graceMs, decayRate } = update;
  const intervalMs = Math.max(0, clockMs - (timer?.clockMs ?? clockMs));
  const wasRunning = timer?.state === "running";
  let { elapsedMs = 0, carriedMs = 0, startedBy } = timer ?? {};

  // A check that ends the difference does not show when it ended, so that interval is not counted.
  if (wasRunning && (state === "running" || trigger === "claim")) elapsedMs += intervalMs;
  if (timer?.state === "stopped") carriedMs = Math.max(0, carriedMs - Math.ceil(intervalMs * decayRate));

  // A new claim shows that upstream has checked the host again, which ends the lag behind the holder's change.
  const hasLagEnded = trigger === "claim" && startedBy === "holder" && !(wasRunning && elapsedMs >= graceMs);
  if (state === "stopped" || hasLagEnded) {
    if (startedBy === "upstream") carriedMs = Math.min(graceMs, carriedMs + elapsedMs);
    elapsedMs = 0;
  }
  if (!startedBy || hasLagEnded || (!wasRunning && elapsedMs === 0)) {
    startedBy = trigger === "check" ? "holder" : "upstream";
  }
  const isEmpty = state !== "running" && elapsedMs === 0 && carriedMs === 0;
  return isEmpty ? undefined : { state, clockMs, startedBy, elapsedMs, carriedMs };
}

/** Zero or negative once the grace period has elapsed. Lag behind a holder's change always gets a full period. */
export function getRemainingGraceMs({ startedBy, elapsedMs, carriedMs }: GraceTimer, graceMs: number): number {
  return graceMs - elapsedMs - (startedBy === "upstream" ? carriedMs : 0);
}
