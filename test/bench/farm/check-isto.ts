import { join } from "node:path";
import { createCheckPool } from "../../../discovery/check/check-pool.ts";
import { findListingProblems } from "../../../discovery/check/listing-problems.ts";
import { createHttpClient } from "../../../net/http/http-client.ts";
import { checkAll, proxyUrl } from "./check-all.ts";

// Uses the registry's own pool: this thread and one worker thread.
const httpClientOptions = { proxy: proxyUrl, profile: "registry" };
const httpClient = createHttpClient(httpClientOptions);
const pool = createCheckPool(httpClient, { path: join(import.meta.dirname, "check-worker.mjs"), httpClientOptions });
await checkAll(
  async (host) => findListingProblems(await pool.checkHost(host, new AbortController().signal)).length === 0,
);
await Promise.all([pool.close(), httpClient.close()]);
