import { setPauseAwareTimeout } from "./pause-aware-timeout.ts";

/** Resolves to whether `operation` completed within `timeoutMs`. After the timeout, it continues in the background. */
export function waitWithTimeout(operation: Promise<unknown>, timeoutMs: number): Promise<boolean> {
  return new Promise((resolve, reject) => {
    const cancelTimeout = setPauseAwareTimeout(() => resolve(false), timeoutMs);
    operation.then(() => resolve(true), reject).finally(cancelTimeout);
  });
}
