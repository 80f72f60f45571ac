import { parseQuery, type Query } from "../discovery/registry/query.ts";
import type { FindResult } from "../discovery/registry/result.ts";
import { type AgentFlags, createRegistryConfigReader, toResolverOptions } from "./agent-flags.ts";
import { createRegistrySet } from "./cache/registry-set.ts";
import { createLazyHttpClient } from "./lazy-http-client.ts";
import { createFileStore } from "./storage/file-store.ts";

/** Like `openResolver(flags).find(query)` followed by `close()`, but loads no code for selections or wishes. */
export async function findOnce(query: Query, flags: AgentFlags): Promise<FindResult> {
  const options = toResolverOptions(flags);
  const getRegistryConfig = createRegistryConfigReader(flags, options.home);
  const criteria = parseQuery(query);
  const { getHttpClient, closeHttpClient } = createLazyHttpClient(options);
  const closeController = new AbortController();
  const registrySet = createRegistrySet(await getRegistryConfig(), {
    store: createFileStore(options.home),
    getHttpClient,
    clock: Date.now,
    closeSignal: closeController.signal,
  });
  try {
    return await registrySet.find(criteria);
  } finally {
    // A slow registry's download may still be in flight.
    closeController.abort();
    await closeHttpClient();
  }
}
