import {
  type Compilable,
  type CompiledQuery,
  DummyDriver,
  Kysely,
  PostgresAdapter,
  PostgresIntrospector,
  PostgresQueryCompiler,
} from "kysely";
import type { Db, Tables } from "./types.ts";

// Compiles without a connection. SQLite also accepts PostgreSQL's `$1` placeholders.
const queryBuilder = new Kysely<Tables>({
  dialect: {
    createAdapter: () => new PostgresAdapter(),
    createDriver: () => new DummyDriver(),
    createIntrospector: (db) => new PostgresIntrospector(db),
    createQueryCompiler: () => new PostgresQueryCompiler(),
  },
});

/**
 * For a query that runs on every request, where building the SQL would cost more than executing it. `buildQuery` runs
 * once, with a symbol for each of `values`, so it may only pass them to the query.
 */
export function precompileQuery<Values extends unknown[], Row>(
  buildQuery: (db: Db, ...values: Values) => Compilable<Row>,
): (db: Db, ...values: Values) => Promise<Row[]> {
  const placeholders: unknown[] = Array.from({ length: buildQuery.length - 1 }, () => Symbol());
  let compiled: CompiledQuery<Row> | undefined;
  return async (db, ...values) => {
    compiled ??= buildQuery(queryBuilder, ...(placeholders as Values)).compile();
    const parameters = compiled.parameters.map((parameter) =>
      typeof parameter === "symbol" ? values[placeholders.indexOf(parameter)] : parameter,
    );
    return (await db.executeQuery<Row>({ ...compiled, parameters })).rows;
  };
}
