import { fork } from "node:child_process";
import { once } from "node:events";

/** A resolver in its own process. `call` resolves to `{ result, durationMs, cpuMs, peakMemoryMb }`. */
export function startLibrary(env) {
  const child = fork(`${import.meta.dirname}/library-process.mjs`, { env: { ...process.env, ...env }, execArgv: [] });
  const exitController = new AbortController();
  const exit = once(child, "exit").then(() => exitController.abort());
  return {
    async call(method, ...args) {
      child.send({ method, args });
      return (await once(child, "message", { signal: exitController.signal }))[0];
    },
    stop() {
      child.disconnect();
      return exit;
    },
  };
}
