import { IstoError } from "../../schemas/rules/errors.ts";
import { raceWithSignal } from "../../util/single-flight.ts";
import type { CallContext } from "./types.ts";

/** Work that continues after the call that started it has timed out. */
export interface Operation<Input, Output> {
  readonly input: Input;
  readonly isRunning: boolean;
  readonly isAborted: boolean;
  abort(): void;
  /** Rejects when either signal aborts. If the last waiting call is aborted by `signal`, so is the operation. */
  wait(context: Pick<CallContext, "signal" | "timeoutSignal">): Promise<Output>;
}

export interface OperationTable<Input, Output> {
  get(key: string): Operation<Input, Output> | undefined;
  /** Replaces any operation stored under `key`. */
  start(key: string, input: Input, run: (signal: AbortSignal) => Promise<Output>): Operation<Input, Output>;
  /** Removes the matching operations from the table without aborting them. */
  deleteWhere(predicate: (input: Input) => boolean): void;
  delete(key: string): void;
  /** Aborts all operations and resolves when they have settled. */
  close(): Promise<void>;
}

/** A settled operation stays in the table for `retentionMs`, so that a later call can read its output. */
export function createOperationTable<Input, Output>(retentionMs: number): OperationTable<Input, Output> {
  const entries = new Map<string, { operation: Operation<Input, Output>; retentionTimer?: NodeJS.Timeout }>();
  const runningOperations = new Map<AbortController, Promise<unknown>>();
  let isClosed = false;

  function deleteEntry(key: string): void {
    clearTimeout(entries.get(key)?.retentionTimer);
    entries.delete(key);
  }

  function start(key: string, input: Input, run: (signal: AbortSignal) => Promise<Output>): Operation<Input, Output> {
    const controller = new AbortController();
    if (isClosed) controller.abort(createClosedError());
    const output = run(controller.signal);
    let waiterCount = 0;
    const operation: Operation<Input, Output> = {
      input,
      get isRunning() {
        return runningOperations.has(controller);
      },
      get isAborted() {
        return controller.signal.aborted;
      },
      abort: () => controller.abort(),
      async wait({ signal, timeoutSignal }) {
        waiterCount++;
        try {
          return await raceWithSignal(raceWithSignal(output, signal), timeoutSignal);
        } finally {
          if (--waiterCount === 0 && signal?.aborted) controller.abort();
        }
      },
    };
    const onSettled = (): void => {
      runningOperations.delete(controller);
      const entry = entries.get(key);
      if (entry?.operation === operation) entry.retentionTimer = setTimeout(deleteEntry, retentionMs, key).unref();
    };
    runningOperations.set(controller, output.then(onSettled, onSettled));
    deleteEntry(key);
    entries.set(key, { operation });
    return operation;
  }

  return {
    get: (key) => entries.get(key)?.operation,
    start,
    delete: deleteEntry,
    deleteWhere(predicate) {
      for (const [key, { operation }] of entries) if (predicate(operation.input)) deleteEntry(key);
    },
    async close() {
      isClosed = true;
      for (const controller of runningOperations.keys()) controller.abort(createClosedError());
      await Promise.all(runningOperations.values());
    },
  };
}

function createClosedError(): IstoError {
  return new IstoError("unavailable", "The request was interrupted by a shutdown.");
}
