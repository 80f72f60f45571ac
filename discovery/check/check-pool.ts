import type { HttpClient } from "../../net/http/http-client.ts";
import { limits, SECOND } from "../../schemas/rules/limits.ts";
import { checkHost } from "./check-host.ts";
import type { HostCheck } from "./check-result.ts";
import { startWorkerClient, type WorkerClient, type WorkerOptions } from "./worker-client.ts";

/** The number of running checks from which the main thread passes further ones to the worker. */
const WORKER_OFFLOAD_THRESHOLD = limits.concurrentChecks / 2;
const WORKER_IDLE_TIMEOUT_MS = 5 * SECOND;

export interface CheckPool {
  checkHost(host: string, signal: AbortSignal): Promise<HostCheck>;
  close(): Promise<void>;
}

/**
 * Runs checks on this thread and, during a sweep, on one worker thread too, because TLS handshakes saturate a core.
 * With two threads, throughput is bound by network latency and `limits.concurrentChecks`, not by the CPU.
 */
export function createCheckPool(httpClient: HttpClient, workerOptions?: WorkerOptions): CheckPool {
  let worker: WorkerClient | undefined;
  let idleTimer: NodeJS.Timeout | undefined;
  let mainThreadCheckCount = 0;

  async function checkOnMainThread(host: string, signal: AbortSignal): Promise<HostCheck> {
    mainThreadCheckCount++;
    return checkHost(httpClient, host, { signal }).finally(() => mainThreadCheckCount--);
  }

  async function checkOnWorker(options: WorkerOptions, host: string, signal: AbortSignal): Promise<HostCheck> {
    const client: WorkerClient =
      worker ??
      startWorkerClient(options, () => {
        if (worker === client) worker = undefined;
      });
    worker = client;
    clearTimeout(idleTimer);
    return client.checkHost(host, signal).finally(() => {
      if (worker?.getRunningCount() === 0) idleTimer = setTimeout(stopWorker, WORKER_IDLE_TIMEOUT_MS);
    });
  }

  async function stopWorker(): Promise<void> {
    clearTimeout(idleTimer);
    const stoppingWorker = worker;
    worker = undefined;
    await stoppingWorker?.terminate();
  }

  return {
    checkHost: (host, signal) =>
      workerOptions && mainThreadCheckCount >= Math.max(WORKER_OFFLOAD_THRESHOLD, worker?.getRunningCount() ?? 0)
        ? checkOnWorker(workerOptions, host, signal)
        : checkOnMainThread(host, signal),
    close: stopWorker,
  };
}
