import { raceWithSignal } from "../../util/single-flight.ts";
import type { Answer, Chooser, Prompt } from "./prompt.ts";

/** Waits up to `timeoutMs` for the answer, and rejects if `callerSignal` aborts. Either aborts the chooser's signal. */
export async function runChooser(
  chooser: Chooser,
  prompt: Prompt,
  timeoutMs: number,
  callerSignal: AbortSignal | undefined,
): Promise<{ value: Answer | undefined } | "timeout"> {
  const timeoutController = new AbortController();
  const timer = setTimeout(() => timeoutController.abort(), timeoutMs);
  const signal = callerSignal ? AbortSignal.any([callerSignal, timeoutController.signal]) : timeoutController.signal;
  try {
    signal.throwIfAborted();
    return { value: await raceWithSignal(Promise.resolve(chooser(prompt, { signal })), signal) };
  } catch (error) {
    if (timeoutController.signal.aborted) return "timeout";
    throw error;
  } finally {
    clearTimeout(timer);
  }
}
