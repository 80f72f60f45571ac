import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterAll, expect, it, onTestFinished } from "vitest";
import { createCheckPool } from "../../../../discovery/check/check-pool.ts";
import { createHttpClient } from "../../../../net/http/http-client.ts";
import { limits } from "../../../../schemas/rules/limits.ts";
import { cliPath, createTempDirectory } from "../../../support/cli.ts";
import { startTestNetwork } from "../../../support/test-network.ts";

const WORKER_PATH = join(dirname(cliPath), "chunks/check-worker.js");
const testNetwork = await startTestNetwork();
afterAll(testNetwork.close);
const { signal } = new AbortController();

/** Returns a pool whose main thread is fully occupied by hanging checks, so that the next check runs on the worker. */
function createSaturatedPool(path) {
  const httpClient = createHttpClient({ proxy: testNetwork.proxyUrl, userAgent: "main" });
  const httpClientOptions = { proxy: testNetwork.proxyUrl, userAgent: "worker" };
  const pool = createCheckPool(httpClient, { path, httpClientOptions });
  onTestFinished(() => Promise.all([pool.close(), httpClient.close()]));
  testNetwork.addSite("hanging.example", () => {});
  for (let index = 0; index < limits.concurrentChecks / 2; index++) {
    pool.checkHost("hanging.example", new AbortController().signal).catch(() => {});
  }
  return { pool, httpClient };
}

it("returns the main thread's result from the worker, and closes the connection of an aborted check", async () => {
  const { pool, httpClient } = createSaturatedPool(WORKER_PATH);
  const holder = testNetwork.addHolder("pool.example");
  const expectedCheck = await createCheckPool(httpClient).checkHost(holder.host, signal);
  expect(expectedCheck.servers[0].status).toBe("active");
  expect(await pool.checkHost(holder.host, signal)).toEqual(expectedCheck);
  expect(holder.receivedRequests.at(-1).headers["user-agent"]).toBe("worker");

  const controller = new AbortController();
  const reason = new Error("The lease was lost.");
  let isClosed = false;
  holder.intercept = (_request, response) => {
    response.on("close", () => (isClosed = true));
    controller.abort(reason);
  };
  await expect(pool.checkHost(holder.host, controller.signal)).rejects.toBe(reason);
  await expect.poll(() => isClosed).toBe(true);
});

it("rejects the checks of a worker that crashes, and starts another worker", async () => {
  const path = join(createTempDirectory(), "worker.mjs");
  writeFileSync(path, 'throw new Error("crash");');
  const { pool } = createSaturatedPool(path);
  const { host } = testNetwork.addHolder("crash.example");
  await expect(pool.checkHost(host, signal)).rejects.toMatchObject({
    message: "The check worker exited with code 1.",
    cause: { message: "crash" },
  });
  writeFileSync(path, `import ${JSON.stringify(WORKER_PATH)};`);
  expect((await pool.checkHost(host, signal)).servers[0].status).toBe("active");
});
