/** Calls made while a call of `task` is in flight share its result. */
export function singleFlight<Arguments extends unknown[], Result>(
  task: (...args: Arguments) => Promise<Result>,
): (...args: Arguments) => Promise<Result> {
  let inFlight: Promise<Result> | undefined;
  return (...args) => {
    inFlight ??= task(...args).finally(() => {
      inFlight = undefined;
    });
    return inFlight;
  };
}

/** Rejects with `signal.reason` when `signal` aborts. The operation continues, because other callers may share it. */
export function raceWithSignal<Result>(operation: Promise<Result>, signal: AbortSignal | undefined): Promise<Result> {
  if (!signal) return operation;
  return new Promise((resolve, reject) => {
    const onAbort = (): void => reject(signal.reason);
    if (signal.aborted) onAbort();
    signal.addEventListener("abort", onAbort, { once: true });
    operation.then(resolve, reject).finally(() => signal.removeEventListener("abort", onAbort));
  });
}
