import { precompileQuery } from "./precompile-query.ts";
import type { Db } from "./types.ts";

const selectDocument = precompileQuery((db, name: string) =>
  db.selectFrom("documents").select("value").where("name", "=", name),
);

export interface StoredDocument<Value> {
  read(db: Db): Promise<Value | undefined>;
  write(db: Db, value: Value): Promise<void>;
  delete(db: Db): Promise<void>;
}

/** Declares a small JSON value in the `documents` table. */
export function defineStoredDocument<Value>(name: string): StoredDocument<Value> {
  return {
    async read(db) {
      const [row] = await selectDocument(db, name);
      return row && JSON.parse(row.value);
    },
    async write(db, document) {
      const value = JSON.stringify(document);
      await db
        .insertInto("documents")
        .values({ name, value })
        .onConflict((conflict) => conflict.column("name").doUpdateSet({ value }))
        .execute();
    },
    async delete(db) {
      await db.deleteFrom("documents").where("name", "=", name).execute();
    },
  };
}
