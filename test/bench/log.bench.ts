import assert from "node:assert";
import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { sql } from "kysely";
import { getTileId, TILE_WIDTH } from "../../discovery/log/tiles.ts";
import { saveLogAppend } from "../../mirror/db/log/tree-repository.ts";
import { openStore } from "../../mirror/db/open.ts";
import { withWriteLock } from "../../mirror/db/write-lock.ts";
import { createLogAppender } from "../../mirror/services/log/log-appender.ts";
import { createMissingLogOrigin } from "../../mirror/services/log/log-signer.ts";
import { createMissingKeys, loadSigningKey } from "../../mirror/services/publishing/keys.ts";
import { serveOnLoopback } from "../../sandbox/loopback.ts";
import { createTempDirectory, runIsto } from "../support/cli.ts";
import { startMockWitness } from "../support/mirror/log/mock-witness.ts";
import { buildRegistry } from "./farm/holders.ts";
import { compareCosts, measureMs, printRow } from "./measure.ts";
import { seedDataDirectory, startRegistry } from "./servers/seeded-registry.ts";

const LONG_LOG_LEAF_COUNT = 1_000_000;

/** Writes leaves and tiles of realistic sizes directly. The hashes are random, which does not affect the cost. */
async function seedLog(db, leafCount) {
  const object = "0".repeat(64);
  const leaf = JSON.stringify({ host: "a.example", object, time: new Date(), type: "changed" });
  await sql`
    with recursive indexes(value) as (select 0 union all select value + 1 from indexes where value + 1 < ${leafCount})
    insert into log_leaves select value, 'changed', 'h' || (value / 100) || '.example', ${object}, ${leaf} from indexes
  `.execute(db);
  await db.transaction().execute(async (transaction) => {
    for (let level = 0; TILE_WIDTH ** level <= leafCount; level++) {
      for (let index = 0; getTileId(level, index, leafCount).width > 0; index++) {
        const hashes = randomBytes(32 * getTileId(level, index, leafCount).width);
        await transaction.insertInto("log_tiles").values({ level, tile_index: index, hashes }).execute();
      }
    }
  });
}

/** Opens a store whose log has `leafCount` leaves. `appendChange` commits a changed entry and a snapshot leaf. */
async function openSeededLog(leafCount) {
  const store = await openStore({ dataDirectory: createTempDirectory() });
  await createMissingKeys(store.db);
  await createMissingLogOrigin(store, "https://list.example");
  const [appender, signingKey] = [createLogAppender(store.db), await loadSigningKey(store.db, "snapshots")];
  const { entries } = buildRegistry(100);

  async function appendChange() {
    entries[0] = { ...entries[0], declared: { operator: { name: crypto.randomUUID(), contact: "info@a.example" } } };
    const { append } = await appender.prepareAppend({ entries, records: [], signingKey, now: Date.now() });
    await withWriteLock(store, (transaction) => saveLogAppend(transaction, append));
  }

  await seedLog(store.db, leafCount);
  await appendChange();
  return { appendChange, close: store.close };
}

async function measureProofVerification(entryCount) {
  let witnessServer;
  async function serveWitness(listener) {
    witnessServer = await serveOnLoopback(listener);
    return witnessServer.url;
  }
  const witness = await startMockWitness({ serveHttp: serveWitness }, "witness.example");
  const registry = await startRegistry(await seedDataDirectory(entryCount), witness.args);
  while (!(await (await fetch(`${registry.url}/log/checkpoint`)).text()).includes("witness.example")) await sleep(50);
  const pin = (await runIsto(["admin", "pin", "--data", registry.dataDirectory])).stdout.trim();
  const measureColdFind = (address) => () =>
    measureMs(async () => assert.equal((await runIsto(["find", "SK", "vehicle", "--registry", address])).code, 0));
  printRow({
    operation: `Cold \`isto find\` with witnesses in the pin, ${entryCount.toLocaleString("en")} entries`,
    baselineName: "the same with only the key",
    goal: "0.83x",
    ...(await compareCosts({
      isto: measureColdFind(pin),
      baseline: measureColdFind(pin.split("&")[0]),
      pairCount: 11,
    })),
  });
  await Promise.all([registry.stop(), witnessServer.close()]);
}

for (const entryCount of [10, 10_000]) await measureProofVerification(entryCount);

const [longLog, shortLog] = [await openSeededLog(LONG_LOG_LEAF_COUNT), await openSeededLog(1000)];
printRow({
  operation: `Append to a log of ${LONG_LOG_LEAF_COUNT.toLocaleString("en")} leaves`,
  baselineName: "a log of 1,000 leaves",
  goal: "1x",
  ...(await compareCosts({
    // 128 appends of two leaves pass through every width of the last tile.
    isto: () => measureMs(longLog.appendChange, 128),
    baseline: () => measureMs(shortLog.appendChange, 128),
  })),
});
await Promise.all([longLog.close(), shortLog.close()]);
