import { parentPort, workerData } from "node:worker_threads";
import { createHttpClient } from "../../net/http/http-client.ts";
import { checkHost } from "./check-host.ts";
import type { WorkerRequest, WorkerResponse } from "./worker-client.ts";

// The entry point of the worker thread. `workerData` holds the options of its HTTP client.
const httpClient = createHttpClient(workerData);
const controllers = new Map<number, AbortController>();

async function runCheck(id: number, host: string): Promise<void> {
  const controller = new AbortController();
  controllers.set(id, controller);
  const [outcome] = await Promise.allSettled([checkHost(httpClient, host, { signal: controller.signal })]);
  controllers.delete(id);
  parentPort?.postMessage({ id, outcome } satisfies WorkerResponse);
}

parentPort?.on("message", (request: WorkerRequest) => {
  if (request.type === "check") void runCheck(request.id, request.host);
  else controllers.get(request.id)?.abort();
});
