import { Migrator, sql } from "kysely";
import { expect, it, onTestFinished } from "vitest";
import { getDailyCount, incrementDailyCount } from "../../../mirror/db/daily-counter-repository.ts";
import { createGroupCommit } from "../../../mirror/db/group-commit.ts";
import { loadHostRepository } from "../../../mirror/db/host-repository.ts";
import { createLeaseManager } from "../../../mirror/db/lease-manager.ts";
import { openStore, withStore } from "../../../mirror/db/open.ts";
import { pruneExpiredRows } from "../../../mirror/db/prune.ts";
import { commitSnapshot, loadSnapshotFile } from "../../../mirror/db/snapshot-repository.ts";
import { startHostWindow } from "../../../mirror/db/submission-repository.ts";
import { createFileSerializer } from "../../../mirror/services/publishing/file-serializer.ts";
import { createMissingKeys, loadSigningKey } from "../../../mirror/services/publishing/keys.ts";
import { DAY, MINUTE } from "../../../schemas/rules/limits.ts";
import { createTempDirectory } from "../cli.ts";
import { buildCheck, buildUnusableCheck, HOST, recordCheck, START_TIME } from "./check-fixtures.ts";

export const loadHosts = (store) => loadHostRepository(store, () => START_TIME);
export const incrementDueAt = (hosts) =>
  hosts.update(HOST, (record) => ({ host: HOST, dueAt: (record?.dueAt ?? 0) + 1 }));

/** Opens a new store, which is closed when the test ends. Without `database` it uses SQLite. */
export async function openTestStore(database = undefined) {
  const store = await openStore({ dataDirectory: createTempDirectory(), database });
  onTestFinished(store.close);
  return store;
}

/** Declares the tests that both engines must pass. `createDatabase` resolves to undefined for SQLite. */
export function declareStoreTests(createDatabase) {
  const createLocation = async () => ({ dataDirectory: createTempDirectory(), database: await createDatabase() });
  const openNewStore = async () => openTestStore(await createDatabase());

  it("reloads complete records in order, without deleted ones", async () => {
    const location = await createLocation();
    const hostNames = Array.from({ length: 700 }, (_, index) => `h${index}.example`);
    const records = [
      buildCheck({ name: "a\u0000'; --ž", code: "tls" }),
      buildUnusableCheck("listing-not-requested"),
    ].map((check) => recordCheck(undefined, check, START_TIME));
    const expectedRecords = await withStore(location, async (store) => {
      const hosts = await loadHosts(store);
      await Promise.all(hostNames.map((host, index) => hosts.update(host, () => ({ ...records[index % 2], host }))));
      await hosts.update(hostNames.pop(), () => undefined);
      return hosts.list();
    });
    const reloadedRecords = await withStore(location, async (store) => (await loadHosts(store)).list());
    expect(reloadedRecords).toEqual(expectedRecords);
    expect(reloadedRecords.map(({ host }) => host)).toEqual(hostNames.sort());
  });

  it("applies every concurrent update of one host, and no update of a failed batch", async () => {
    const store = await openNewStore();
    const hosts = await loadHosts(store);
    await Promise.all(Array.from({ length: 300 }, () => incrementDueAt(hosts)));
    const results = await Promise.allSettled([
      incrementDueAt(hosts),
      hosts.update("other.example", (_record, { transaction }) => sql`invalid`.execute(transaction)),
    ]);
    expect(results.map(({ status }) => status)).toEqual(["rejected", "rejected"]);
    expect([hosts.get(HOST).dueAt, (await loadHosts(store)).get(HOST).dueAt]).toEqual([300, 300]);
  });

  it("commits concurrent work in one transaction, and rolls back only the work that fails", async () => {
    const store = await openNewStore();
    const commitInGroup = createGroupCommit(store);
    const transactions = new Set();
    const commitIncrement = (amount, finishWork) =>
      commitInGroup(async (transaction) => {
        transactions.add(transaction);
        await incrementDailyCount(transaction, "total", 1e6, START_TIME, amount);
        return finishWork(transaction);
      });
    const readTotal = (db) => getDailyCount(db, "total", START_TIME);
    const outcomes = await Promise.allSettled([
      commitIncrement(1, readTotal),
      commitIncrement(10, (transaction) => sql`invalid`.execute(transaction)),
      commitIncrement(100, () => Promise.reject(new Error("refused"))),
      commitIncrement(1000, readTotal),
    ]);
    expect(outcomes.map(({ value, reason }) => value ?? reason.message)).toEqual([
      1,
      expect.stringContaining("syntax error"),
      "refused",
      1001,
    ]);
    expect([transactions.size, await readTotal(store.db)]).toEqual([1, 1001]);
  });

  it("acknowledges no work of a group whose transaction fails", async () => {
    const store = await openNewStore();
    const commitInGroup = createGroupCommit(store);
    const increment = (transaction) => incrementDailyCount(transaction, "total", 1e6, START_TIME);
    const abortTransaction = (transaction) =>
      sql`rollback`.execute(transaction).then(() => Promise.reject(new Error("disk is full")));
    const outcomes = await Promise.allSettled([increment, abortTransaction, increment].map(commitInGroup));
    expect(outcomes.map(({ reason }) => reason?.message)).toEqual(Array(3).fill("disk is full"));
    expect(await getDailyCount(store.db, "total", START_TIME)).toBe(0);
    expect(await commitInGroup(increment)).toBe(true);
  });

  it("§9.3 enforces limits per UTC day and per ten minutes, and prunes their rows", async () => {
    const { db } = await openNewStore();
    const results = await Promise.all(Array.from({ length: 8 }, () => incrementDailyCount(db, "new", 5, START_TIME)));
    expect(results.filter(Boolean)).toHaveLength(5);
    expect(await incrementDailyCount(db, "new", 5, Date.parse("2027-01-04T23:59:59Z"))).toBe(false);
    expect(await incrementDailyCount(db, "new", 5, Date.parse("2027-01-05T00:00:00Z"))).toBe(true);
    expect(await startHostWindow(db, HOST, START_TIME)).toBeUndefined();
    expect(await startHostWindow(db, HOST, START_TIME + 9 * MINUTE)).toEqual({ endsAt: START_TIME + 10 * MINUTE });
    expect(await startHostWindow(db, HOST, START_TIME + 10 * MINUTE)).toBeUndefined();
    await pruneExpiredRows(db, START_TIME + 3 * DAY);
    for (const table of ["submissions", "daily_counts"])
      expect(await db.selectFrom(table).selectAll().execute()).toEqual([]);
  });

  it("commits a snapshot only on the expected head, and retains a replaced file for ten minutes", async () => {
    const store = await openNewStore();
    const files = await Promise.all([0, 1, 2, 3].map((version) => createFileSerializer("entries")({ version }, [{}])));
    const commitFile = (sequence, minutes) =>
      commitSnapshot(store, {
        previousSequence: sequence > 0 ? sequence - 1 : undefined,
        head: { sequence },
        files: [files[sequence]],
        now: START_TIME + minutes * MINUTE,
      });
    const listStoredFlags = () =>
      Promise.all(files.map(async ({ sha256 }) => Boolean(await loadSnapshotFile(store.db, sha256))));
    for (const [sequence, minutes] of [0, 60, 69].entries()) expect(await commitFile(sequence, minutes)).toBe(true);
    expect(await commitFile(1, 70)).toBe(false);
    expect(await listStoredFlags()).toEqual([true, true, true, false]);
    await commitFile(3, 71);
    expect(await listStoredFlags()).toEqual([false, true, true, true]);
  });

  it("grants a lease to one task at a time", async () => {
    const leases = createLeaseManager(await openNewStore(), () => START_TIME, new AbortController().signal);
    expect(await leases.run("task", () => leases.tryRun("task", async () => "nested"))).toBeUndefined();
    expect(await leases.tryRun("task", async () => "next")).toEqual({ result: "next" });
  });

  it("creates its keys once", async () => {
    const { db } = await openNewStore();
    expect(await createMissingKeys(db)).toBe(true);
    const { id } = await loadSigningKey(db, "snapshots");
    expect(await createMissingKeys(db)).toBe(false);
    expect((await loadSigningKey(db, "snapshots")).id).toBe(id);
    expect((await loadSigningKey(db, "adcp")).id).not.toBe(id);
  });

  it("rolls a failed migration back", async () => {
    const { db } = await openNewStore();
    const up = (transaction) =>
      sql`create table partial (a text)`.execute(transaction).then(() => sql`invalid`.execute(transaction));
    const provider = { getMigrations: async () => ({ failing: { up } }) };
    const { error } = await new Migrator({ db, migrationTableName: "test_migration", provider }).migrateToLatest();
    expect(error).toBeDefined();
    expect((await db.introspection.getTables()).map(({ name }) => name)).not.toContain("partial");
  });

  it("refuses a newer format", async () => {
    const location = await createLocation();
    const statement = sql`insert into kysely_migration (name, timestamp) values ('999-later', '2099-01-01T00:00:00Z')`;
    await withStore(location, ({ db }) => statement.execute(db));
    await expect(openStore(location)).rejects.toThrow("format 999-later, from a newer isto");
  });
}
