import { type Dialect, type DialectAdapter, SqliteAdapter, type SqliteDatabase, SqliteDialect } from "kysely";
import { LRUCache } from "lru-cache";
import type { Database, JSValue, Statement } from "node-sqlite3-wasm";

/** Kysely's dialect for a `node-sqlite3-wasm` database. Destroying the Kysely instance closes the database. */
export function createSqliteDialect(database: Database): Dialect {
  return new TransactionalDdlDialect({ database: adaptDatabase(database) });
}

/** Without transactional DDL, a failed migration would leave some of its tables behind. */
class TransactionalDdlAdapter extends SqliteAdapter {
  override get supportsTransactionalDdl(): boolean {
    return true;
  }
}

class TransactionalDdlDialect extends SqliteDialect {
  override createAdapter(): DialectAdapter {
    return new TransactionalDdlAdapter();
  }
}

function adaptDatabase(database: Database): SqliteDatabase {
  const statements = new LRUCache<string, Statement>({
    max: 100,
    memoMethod: (sql) => database.prepare(sql),
    dispose: finalizeStatement,
  });

  function withStatement<Result>(sql: string, execute: (statement: Statement) => Result): Result {
    try {
      return execute(statements.memo(sql));
    } catch (error) {
      // The engine cannot reuse a statement that has failed.
      statements.delete(sql);
      throw error;
    }
  }

  return {
    close() {
      statements.clear();
      database.close();
    },
    prepare(sql) {
      const readRows = (values: readonly unknown[]) =>
        withStatement(sql, (statement) => statement.all(values as JSValue[]));
      return {
        reader: /^\s*(select|with|pragma)\b|\breturning\b/i.test(sql),
        all: readRows,
        iterate: (values) => readRows(values).values(),
        // On a full disk SQLite rolls back automatically, and the error of a second rollback would hide the cause.
        run: (values) =>
          sql === "rollback" && !database.inTransaction
            ? { changes: 0, lastInsertRowid: 0 }
            : withStatement(sql, (statement) => statement.run(values as JSValue[])),
      };
    },
  };
}

function finalizeStatement(statement: Statement): void {
  try {
    statement.finalize();
  } catch {
    // finalize() rethrows the statement's last error, which has already been reported.
  }
}
