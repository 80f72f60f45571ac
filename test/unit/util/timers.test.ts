import { afterEach, beforeEach, describe, expect, it, vi } from "vitest";
import { setPauseAwareTimeout } from "../../../util/pause-aware-timeout.ts";
import { startPauseDetector } from "../../../util/pause-detector.ts";
import { startPeriodicTask } from "../../../util/periodic-task.ts";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.restoreAllMocks().useRealTimers());

describe("setPauseAwareTimeout", () => {
  it("fires after timeoutMs, unless it is cancelled", () => {
    const [onTimeout, onCancelledTimeout] = [vi.fn(), vi.fn()];
    setPauseAwareTimeout(onTimeout, 2500);
    const cancelTimeout = setPauseAwareTimeout(onCancelledTimeout, 2500);
    vi.advanceTimersByTime(2499);
    cancelTimeout();
    expect(onTimeout).not.toHaveBeenCalled();
    vi.advanceTimersByTime(2);
    expect([onTimeout.mock.calls.length, onCancelledTimeout.mock.calls.length]).toEqual([1, 0]);
  });

  it("does not count a pause of the process", () => {
    const onTimeout = vi.fn();
    setPauseAwareTimeout(onTimeout, 1000);
    vi.spyOn(performance, "now").mockReturnValue(performance.now() + 42_000);
    vi.advanceTimersByTime(1999);
    expect(onTimeout).not.toHaveBeenCalled();
    vi.advanceTimersByTime(2);
    expect(onTimeout).toHaveBeenCalledOnce();
  });
});

it("startPauseDetector distinguishes a pause from a long run", () => {
  const detector = startPauseDetector();
  vi.advanceTimersByTime(60_000);
  expect(detector.wasPaused()).toBe(false);
  vi.setSystemTime(Date.now() + 12_000);
  vi.advanceTimersByTime(5000);
  expect(detector.wasPaused()).toBe(true);
});

it("startPeriodicTask retries a failing task, logs a repeated error once, and stops at shutdown", async () => {
  const [logger, controller] = [{ error: vi.fn() }, new AbortController()];
  const task = vi.fn().mockRejectedValue(new Error("unavailable"));
  const { trigger, completion } = startPeriodicTask({ logger, shutdownSignal: controller.signal }, "sync", 1000, task);
  await vi.advanceTimersByTimeAsync(2500);
  trigger();
  await vi.advanceTimersByTimeAsync(0);
  controller.abort();
  await completion;
  expect([task.mock.calls.length, logger.error.mock.calls.length]).toEqual([4, 1]);
});
