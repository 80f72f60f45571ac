import { IstoError } from "../../schemas/rules/errors.ts";
import type { Chooser } from "../selection/prompt.ts";

// A chooser that cannot display its prompt rejects with an IstoError. A cancellation is an answer, and is final.

/** Loads the chooser for each prompt, because the desktop app can start or stop at any time. */
export function createLazyChooser(loadChooser: () => Promise<Chooser | undefined>): Chooser {
  return async (prompt, { signal }) => {
    const chooser = await loadChooser();
    signal.throwIfAborted();
    if (!chooser) throw new IstoError("unavailable", "No window is available for the prompt.");
    return chooser(prompt, { signal });
  };
}

/** Starts `fallback` when `primary` fails, or concurrently after `delayMs`. The first answer aborts the other chooser. */
export function addFallback(primary?: Chooser, fallback?: Chooser, delayMs?: number): Chooser | undefined {
  if (!primary || !fallback) return primary ?? fallback;
  return (prompt, { signal }) => {
    const [primaryController, fallbackController] = [new AbortController(), new AbortController()];
    const runChooser = async (chooser: Chooser, ownController: AbortController, otherController: AbortController) => {
      const ownSignal = AbortSignal.any([signal, ownController.signal]);
      ownSignal.throwIfAborted();
      const answer = await chooser(prompt, { signal: ownSignal });
      otherController.abort();
      return answer;
    };
    let timer: NodeJS.Timeout | undefined;
    const primaryAnswer = runChooser(primary, primaryController, fallbackController);
    const fallbackAnswer = new Promise((startFallback) => {
      primaryAnswer.catch(startFallback);
      if (delayMs !== undefined) timer = setTimeout(startFallback, delayMs);
    }).then(() => runChooser(fallback, fallbackController, primaryController));
    // If both fail, the fallback's error replaces the AggregateError.
    return Promise.any([primaryAnswer, fallbackAnswer])
      .catch(() => fallbackAnswer)
      .finally(() => clearTimeout(timer));
  };
}
