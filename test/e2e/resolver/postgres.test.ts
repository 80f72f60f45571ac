import pg from "pg";
import { afterAll, beforeAll, expect, it, onTestFinished } from "vitest";
import { createPostgresStore } from "../../../resolver/postgres.ts";
import { initdb, startPostgres } from "../../support/postgres.ts";
import { describeWith } from "../../support/prerequisites.ts";
import { QUERY, useSenderFixture, WISH } from "../../support/resolver/intents/sender-fixture.ts";
import { testStoreContract } from "../../support/resolver/storage/store-contract.ts";

const { addHolder, openResolver } = useSenderFixture();

function openStore(database) {
  const store = createPostgresStore(database);
  onTestFinished(store.close);
  return store;
}

function openPool(url) {
  const pool = new pg.Pool({ connectionString: url });
  onTestFinished(() => pool.end());
  return pool;
}

describeWith({ initdb }, "createPostgresStore", () => {
  let server;
  beforeAll(async () => {
    server = await startPostgres();
  });
  afterAll(() => server.close());

  testStoreContract(async () => openStore(await server.createDatabase()));

  it("lets instances that start together migrate once and send a wish once", async () => {
    const [url, holder] = [await server.createDatabase(), addHolder()];
    const resolvers = Array.from({ length: 4 }, () => openResolver({ store: openStore(url) }));
    const results = await Promise.all(
      resolvers.map((resolver) => resolver.send(holder.selected, QUERY, WISH, { person: "1" })),
    );
    expect(results.map(({ intentCode }) => intentCode)).toEqual(resolvers.map(() => [...holder.intents.keys()].join()));
    expect(await resolvers[0].listIntents({ person: "2" })).toEqual([]);
    expect((await openPool(url).query("select version from isto_record_migrations")).rows).toEqual([{ version: 1 }]);
  });

  it("uses the caller's pool and leaves it open", async () => {
    const pool = openPool(await server.createDatabase());
    const store = createPostgresStore(pool);
    await store.put("c", "k", "1");
    await store.close();
    expect((await pool.query("select text from isto_records")).rows).toEqual([{ text: "1" }]);
  });

  it("needs no CREATE privilege once the database is migrated", async () => {
    const url = await server.createDatabase();
    await openStore(url).put("c", "k", "1");
    await openPool(url).query("create role app login; grant select on isto_records, isto_record_migrations to app");
    expect(await openStore(url.replace("isto@", "app@")).get("c", "k")).toBe("1");
  });

  it("rejects a database that a newer version has migrated", async () => {
    const url = await server.createDatabase();
    await openStore(url).put("c", "k", "1");
    await openPool(url).query("insert into isto_record_migrations values (99)");
    await expect(openStore(url).get("c", "k")).rejects.toThrow(/newer isto-discovery.*schema 99/);
  });

  it("recovers when the server restarts, also if it was down at first use", async () => {
    const url = await server.createDatabase();
    const stores = [openStore(url), openStore(url)];
    await stores[0].put("c", "k", "1");
    await server.stop();
    for (const store of stores) await expect(store.get("c", "k")).rejects.toMatchObject({ kind: "unavailable" });
    await server.start();
    for (const store of stores) expect(await store.get("c", "k")).toBe("1");
  });
});

it.each([undefined, null, "", "mysql://localhost/isto"])("createPostgresStore rejects %j", (database) => {
  expect(() => createPostgresStore(database)).toThrow("requires a postgres:// URL or a pg.Pool");
});
