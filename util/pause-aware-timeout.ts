const TICK_MS = 1000;
/** A timer that fires later than this indicates that the process was stopped or its event loop was blocked. */
const MAX_TIMER_DELAY_MS = 250;
/** Bounds the timeout on a machine so overloaded that every timer is late. */
const MAX_REPEATED_TICK_COUNT = 3;

/**
 * Like `setTimeout`, but time during which the process is paused (SIGSTOP, system sleep) does not count, and pending
 * socket data is read before `onTimeout` runs. Returns a function that cancels the timeout.
 */
export function setPauseAwareTimeout(onTimeout: () => void, timeoutMs: number): () => void {
  let remainingMs = timeoutMs;
  let repeatedTickCount = 0;
  let timer: NodeJS.Timeout;
  let immediate: NodeJS.Immediate | undefined;

  function scheduleTick(): void {
    const tickMs = Math.min(TICK_MS, remainingMs);
    const dueAt = performance.now() + tickMs;
    timer = setTimeout(() => {
      const wasPaused = performance.now() - dueAt > MAX_TIMER_DELAY_MS;
      if (wasPaused && repeatedTickCount < MAX_REPEATED_TICK_COUNT) repeatedTickCount++;
      else remainingMs -= tickMs;
      if (remainingMs > 0) scheduleTick();
      // The event loop polls for I/O between its timer phase and its setImmediate phase.
      else immediate = setImmediate(onTimeout);
    }, tickMs);
  }

  scheduleTick();
  return () => {
    clearTimeout(timer);
    clearImmediate(immediate);
  };
}
