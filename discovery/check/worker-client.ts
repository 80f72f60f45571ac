import { Worker } from "node:worker_threads";
import type { HttpClientOptions } from "../../net/http/http-client.ts";
import type { HostCheck } from "./check-result.ts";

/** Under the default limits, V8 collects garbage only once the heap is four times its live size. */
const RESOURCE_LIMITS = { maxYoungGenerationSizeMb: 12, maxOldGenerationSizeMb: 512 };

export type WorkerRequest = { type: "check"; id: number; host: string } | { type: "abort"; id: number };

export interface WorkerResponse {
  id: number;
  outcome: PromiseSettledResult<HostCheck>;
}

export interface WorkerOptions {
  /** The built `check-worker.ts`. */
  path: string;
  httpClientOptions: Omit<HttpClientOptions, "lookup">;
}

export interface WorkerClient {
  /** Like `checkHost`, but also rejects if the thread exits. */
  checkHost(host: string, signal: AbortSignal): Promise<HostCheck>;
  getRunningCount(): number;
  terminate(): Promise<unknown>;
}

/** Starts a thread that checks hosts with its own HTTP client. */
export function startWorkerClient({ path, httpClientOptions }: WorkerOptions, onExit: () => void): WorkerClient {
  const worker = new Worker(path, { workerData: httpClientOptions, resourceLimits: RESOURCE_LIMITS });
  const callbacks = new Map<number, (outcome: WorkerResponse["outcome"]) => void>();
  const postRequest = (request: WorkerRequest): void => worker.postMessage(request);
  let lastId = 0;
  let cause: unknown;

  worker.on("message", ({ id, outcome }: WorkerResponse) => callbacks.get(id)?.(outcome));
  worker.on("error", (error) => (cause = error));
  worker.on("exit", (exitCode) => {
    onExit();
    const reason = new Error(`The check worker exited with code ${exitCode}.`, { cause });
    for (const callback of callbacks.values()) callback({ status: "rejected", reason });
  });

  return {
    async checkHost(host, signal) {
      const id = ++lastId;
      const onAbort = (): void => postRequest({ type: "abort", id });
      signal.throwIfAborted();
      signal.addEventListener("abort", onAbort);
      postRequest({ type: "check", id, host });
      const outcome = await new Promise<WorkerResponse["outcome"]>((resolve) => callbacks.set(id, resolve));
      callbacks.delete(id);
      signal.removeEventListener("abort", onAbort);
      if (outcome.status === "fulfilled") return outcome.value;
      throw signal.aborted ? signal.reason : outcome.reason;
    },
    getRunningCount: () => callbacks.size,
    terminate: () => worker.terminate(),
  };
}
