import { once } from "node:events";
import { connect, createServer } from "node:net";
import { pino } from "pino";
import { afterAll, expect, it, onTestFinished } from "vitest";
import { parseSource } from "../../../../discovery/registry/source.ts";
import { DEFAULT_TIMINGS } from "../../../../mirror/config.ts";
import { loadHostRepository } from "../../../../mirror/db/host-repository.ts";
import { createLeaseManager } from "../../../../mirror/db/lease-manager.ts";
import { openStore } from "../../../../mirror/db/open.ts";
import { saveStoreMode } from "../../../../mirror/db/store-mode.ts";
import { loadSyncRepository } from "../../../../mirror/db/sync-repository.ts";
import { createUpstreamSync } from "../../../../mirror/services/upstream/upstream-sync.ts";
import { createHttpClient } from "../../../../net/http/http-client.ts";
import { DAY, HOUR, MINUTE } from "../../../../schemas/rules/limits.ts";
import { buildRegistry } from "../../../bench/farm/holders.ts";
import { createTempDirectory } from "../../../support/cli.ts";
import { startRegistryApp } from "../../../support/registry-server.ts";
import { startTestNetwork } from "../../../support/test-network.ts";

const SYNC_INTERVAL_MS = 15 * MINUTE;

const testNetwork = await startTestNetwork();
afterAll(testNetwork.close);

/** A real registry whose holders are not due for a check. Their last check times are spread over six hours. */
async function startSeededUpstream(entryCount) {
  const dataDirectory = createTempDirectory();
  const store = await openStore({ dataDirectory });
  await saveStoreMode(store.db, "reference");
  const hosts = await loadHostRepository(store, Date.now);
  const now = Date.now();
  const saveEntry = (entry, index) => {
    const checkedAt = new Date(now - ((index * 7_368_787) % (6 * HOUR))).toISOString();
    const servers = entry.servers.map((server) => ({
      ...server,
      observed: { ...server.observed, checkedAt, lastOkAt: checkedAt },
    }));
    return hosts.update(entry.id, () => ({
      host: entry.id,
      dueAt: now + 10 * DAY,
      entry: { ...entry, servers },
      passedAt: now,
    }));
  };
  await Promise.all(buildRegistry(entryCount).entries.map(saveEntry));
  await store.close();
  const upstream = await startRegistryApp(testNetwork, ["--check-interval", "20d"], { dataDirectory });
  onTestFinished(upstream.stop);
  return upstream;
}

/** Counts the TCP payload in both directions. */
async function startCountingProxy(targetPort) {
  const proxy = { byteCount: 0 };
  const server = createServer((client) => {
    const target = connect(targetPort, "127.0.0.1");
    for (const socket of [client, target]) {
      socket.on("data", (chunk) => (proxy.byteCount += chunk.length)).on("error", () => client.destroy());
    }
    client.pipe(target).pipe(client);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  return Object.assign(proxy, { port: server.address().port });
}

/** A mirror's sync service with no checker, because the holders do not exist. */
async function createSyncService(pin, now) {
  const store = await openStore({ dataDirectory: createTempDirectory() });
  const httpClient = createHttpClient({ profile: "registry" });
  onTestFinished(() => httpClient.close().then(store.close));
  const shutdownSignal = new AbortController().signal;
  const dependencies = {
    config: { timings: DEFAULT_TIMINGS },
    mirror: { upstream: parseSource(pin), peers: [], syncIntervalMs: SYNC_INTERVAL_MS, graceMs: 12 * HOUR },
    hosts: await loadHostRepository(store, now),
    syncRepository: await loadSyncRepository(store),
    leases: createLeaseManager(store, now, shutdownSignal, MINUTE),
    logger: pino({ enabled: false }),
  };
  return { ...dependencies, ...createUpstreamSync({ ...dependencies, store, httpClient, now, shutdownSignal }) };
}

it("transfers at most 2 MB on an average day for 10,000 entries with 10 changes", {
  timeout: 10 * MINUTE,
}, async () => {
  const upstream = await startSeededUpstream(10_000);
  const proxy = await startCountingProxy(upstream.port);
  const pin = (await upstream.callAdmin("pin")).body.pin.replace(`:${upstream.port}`, `:${proxy.port}`);
  const mirror = await createSyncService(pin, upstream.clock.now);
  await mirror.sync("changes");
  const firstSyncBytes = proxy.byteCount;

  const [deltaBytes, fullReadBytes] = [[], []];
  for (let index = 0; index < DAY / SYNC_INTERVAL_MS; index++) {
    upstream.clock.advance(SYNC_INTERVAL_MS);
    if (index % 10 === 0) await upstream.submit(testNetwork.addHolder(`new-${index}.example`).host);
    proxy.byteCount = 0;
    expect((await mirror.sync("changes")).problem).toBeNull();
    const { lastFullReadAt, attemptedAt } = mirror.syncRepository.getState();
    (lastFullReadAt >= attemptedAt ? fullReadBytes : deltaBytes).push(proxy.byteCount);
  }

  const sumValues = (values) => values.reduce((total, value) => total + value, 0);
  console.log({ firstSyncBytes, deltaBytes: sumValues(deltaBytes), fullReadBytes });
  expect(mirror.hosts.list()).toHaveLength(10_010);
  // The number of whole reads is random, with a mean of 3.
  expect(sumValues(deltaBytes) + 3 * Math.min(...fullReadBytes)).toBeLessThan(2_000_000);
});
