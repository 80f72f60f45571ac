import { Refusal } from "./refusal.ts";

/** A finished operation at a holder. It never contains a wish, a code or a person. */
export interface ResolverEvent {
  type: "publish" | "search" | "status" | "matches" | "withdraw";
  host: string;
  /** For `publish`, the record's state or `repeated`; otherwise `ok`. For a rejection, its code, `aborted` or `error`. */
  outcome: string;
  durationMs: number;
}

export type TraceOperation = <Result>(
  operation: Pick<ResolverEvent, "type" | "host"> & { signal?: AbortSignal },
  run: () => Promise<Result>,
  getOutcome?: (result: Result) => string,
) => Promise<Result>;

export function createOperationTracer(onEvent?: (event: ResolverEvent) => void): TraceOperation {
  // A listener that throws or rejects must not lose the result of a send.
  const emitEvent = (event: ResolverEvent): void => void (async () => onEvent?.(event))().catch(() => {});

  return async ({ type, host, signal }, run, getOutcome) => {
    const startedAt = performance.now();
    let outcome = "error";
    try {
      const result = await run();
      outcome = getOutcome?.(result) ?? "ok";
      return result;
    } catch (error) {
      if (error instanceof Refusal) outcome = error.code;
      else if (signal?.aborted) outcome = "aborted";
      throw error;
    } finally {
      emitEvent({ type, host, outcome, durationMs: Math.round(performance.now() - startedAt) });
    }
  };
}
