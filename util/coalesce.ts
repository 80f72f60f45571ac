/**
 * Serializes runs of `task`. Calls made before the next run starts share that run, so every caller receives the
 * result of a run that started after its call.
 */
export function coalesce<Result>(task: () => Promise<Result>): () => Promise<Result> {
  let previousRun: Promise<unknown> = Promise.resolve();
  let queuedRun: Promise<Result> | undefined;
  return () => {
    if (queuedRun) return queuedRun;
    const run = previousRun.then(() => {
      queuedRun = undefined;
      return task();
    });
    queuedRun = run;
    previousRun = run.catch(() => {});
    return run;
  };
}
