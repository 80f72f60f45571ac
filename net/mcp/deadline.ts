import { SECOND } from "../../schemas/rules/limits.ts";
import { createProblem } from "../../schemas/rules/problems.ts";
import { setPauseAwareTimeout } from "../../util/pause-aware-timeout.ts";
import { NetworkError } from "../http/network-error.ts";

/** The overall timeout of an MCP request that may take several HTTP requests. */
export interface Deadline {
  /**
   * Runs the requests that follow the first, with a signal that aborts at the deadline. The server already has the
   * MCP request, so every failure becomes a plain `NetworkError` with `sent: true`, which no caller retries.
   */
  runFollowUp<Result>(operation: (signal: AbortSignal) => Promise<Result>): Promise<Result>;
  cancel(): void;
}

export function startDeadline(timeoutMs: number, callerSignal: AbortSignal | undefined): Deadline {
  const controller = new AbortController();
  return {
    cancel: setPauseAwareTimeout(() => controller.abort(), timeoutMs),

    async runFollowUp(operation) {
      try {
        return await operation(callerSignal ? AbortSignal.any([callerSignal, controller.signal]) : controller.signal);
      } catch (cause) {
        if (callerSignal?.aborted) {
          throw new NetworkError(createProblem("cancelled"), { sent: true, cause: callerSignal.reason });
        }
        if (controller.signal.aborted) {
          const message = `The server sent no result within ${timeoutMs / SECOND} seconds.`;
          throw new NetworkError(createProblem("timeout", { message }), { sent: true });
        }
        throw cause instanceof NetworkError ? new NetworkError(cause.problem, { sent: true, cause }) : cause;
      }
    },
  };
}
