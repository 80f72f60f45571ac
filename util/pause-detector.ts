const SAMPLE_INTERVAL_MS = 1000;
const MIN_PAUSE_MS = 3000;

export interface PauseDetector {
  /** Whether the process has been paused (SIGSTOP, system sleep) since the detector started. */
  wasPaused(): boolean;
  stop(): void;
}

/** Samples the wall clock, because the monotonic clock does not advance during system sleep. */
export function startPauseDetector(): PauseDetector {
  let sampledAt = Date.now();
  let isPauseDetected = false;

  function sampleClock(): boolean {
    const now = Date.now();
    isPauseDetected ||= now - sampledAt > SAMPLE_INTERVAL_MS + MIN_PAUSE_MS;
    sampledAt = now;
    return isPauseDetected;
  }

  const timer = setInterval(sampleClock, SAMPLE_INTERVAL_MS).unref();
  return { wasPaused: sampleClock, stop: () => clearInterval(timer) };
}
