import type { Client } from "pg";
import { getErrorCode } from "../../../schemas/rules/errors.ts";
import { limits, SECOND } from "../../../schemas/rules/limits.ts";
import { iterateInBatches } from "../../../util/iterate-in-batches.ts";
import { FEED_COLUMNS, type FeedRow } from "../../domain/adcp/feed-table.ts";

const FORMAT_VERSION = 1;
const COLUMN_TYPES = { STRING: "text", TIMESTAMP: "timestamptz" };
const FEED_COLUMN_DEFINITIONS = Object.entries(FEED_COLUMNS).map(([name, type]) => `${name} ${COLUMN_TYPES[type]}`);
const TABLE_DEFINITIONS = {
  isto_revisions: `destination_ref text, sequence bigint, version integer not null, generated_at timestamptz not null,
    row_count bigint not null, host_count bigint not null, transaction_id text not null, sha256 text not null,
    license text not null, attribution text not null, primary key (destination_ref, sequence)`,
  isto_servers: `destination_ref text not null, sequence bigint not null, ${FEED_COLUMN_DEFINITIONS.join(", ")}`,
};
// SQLSTATE: insufficient_privilege, invalid_schema_name, wrong_object_type, duplicate_object
const ACCESS_DENIED_CODES = ["42501", "3F000", "42809", "42710"];

/** The schema is missing or unwritable, or contains an object that the registry does not own. */
export class WarehouseAccessError extends Error {}

export interface RevisionKey {
  ref: string;
  sequence: number;
}

export interface Revision extends RevisionKey {
  generatedAt: string;
  rowCount: number;
  hostCount: number;
  sha256: string;
  license: string;
  attribution: string;
}

/** One transaction on a caller's schema. */
export interface WarehouseTransaction {
  /** Only the schema's owner can set this comment, and reading it executes none of the caller's code. */
  readSchemaComment(): Promise<string>;
  /** Creates and verifies the registry's tables. Must precede the methods below. */
  prepareTables(): Promise<void>;
  /** Resolves to false if the revision has already been committed. */
  insertRevision(revision: Revision): Promise<boolean>;
  /** Resolves to the rows as the server stored them. */
  insertRows(key: RevisionKey, rows: FeedRow[]): Promise<FeedRow[]>;
  commit(): Promise<void>;
}

/** Runs `operation` on a new connection. The transaction rolls back unless `operation` commits it. */
export async function withWarehouseTransaction<Result>(
  { url, schema, signal }: { url: string; schema: string; signal: AbortSignal },
  operation: (transaction: WarehouseTransaction) => Promise<Result>,
): Promise<Result> {
  const { default: pg } = await import("pg");
  signal.throwIfAborted();
  const client = new pg.Client({
    connectionString: url,
    connectionTimeoutMillis: limits.requestTimeoutMs,
    query_timeout: limits.s3RequestTimeoutMs,
  });
  // A lost connection also rejects the pending query; without a listener the event would end the process.
  client.on("error", () => {});
  const disconnect = (): void => void client.end();
  signal.addEventListener("abort", disconnect);
  try {
    await client.connect();
    // With only pg_catalog on the path, no function or operator that a caller defined can be resolved.
    await client.query(`begin; set local search_path = pg_catalog; set local lock_timeout = ${10 * SECOND}`);
    return await operation(createTransaction(client, schema));
  } catch (cause) {
    if (!ACCESS_DENIED_CODES.includes(String(getErrorCode(cause)))) throw cause;
    throw new WarehouseAccessError(`Access to schema ${schema} was denied.`, { cause });
  } finally {
    signal.removeEventListener("abort", disconnect);
    await client.end();
  }
}

function createTransaction(client: Client, schema: string): WarehouseTransaction {
  async function prepareTable(table: string, definition: string): Promise<void> {
    const name = `${client.escapeIdentifier(schema)}.${table}`;
    // The schema's owner can redirect `name` to a table whose trigger would run with the registry's privileges.
    // A view is bound to the table's OID, so the table that is verified here is the one that receives the rows.
    await client.query(
      `create table if not exists ${name} (${definition}); create temporary view ${table} as select * from only ${name}`,
    );
    const { rows } = await client.query(
      `select pg_get_userbyid(nspowner) as schema_owner
       from pg_rewrite r join pg_depend on classid = 'pg_rewrite'::regclass and objid = r.oid
         join pg_class c on c.oid = refobjid join pg_namespace n on n.oid = relnamespace
       where ev_class = $2::regclass and nspname = $1 and relkind = 'r' and pg_get_userbyid(relowner) = current_user`,
      [schema, `pg_temp.${table}`],
    );
    if (!rows[0]) throw new WarehouseAccessError(`${name} must be a table that the registry owns.`);
    await client.query(`grant select, delete on ${name} to ${client.escapeIdentifier(rows[0].schema_owner)}`);
  }

  return {
    async readSchemaComment() {
      const query = "select obj_description(oid, 'pg_namespace') as comment from pg_namespace where nspname = $1";
      return (await client.query(query, [schema])).rows[0]?.comment ?? "";
    },
    async prepareTables() {
      for (const [table, definition] of Object.entries(TABLE_DEFINITIONS)) await prepareTable(table, definition);
    },
    async insertRevision({ ref, sequence, generatedAt, rowCount, hostCount, sha256, license, attribution }) {
      const result = await client.query(
        `insert into pg_temp.isto_revisions
         values ($1, $2, $3, $4, $5, $6, pg_current_xact_id()::text, $7, $8, $9) on conflict do nothing`,
        [ref, sequence, FORMAT_VERSION, generatedAt, rowCount, hostCount, sha256, license, attribution],
      );
      return result.rowCount === 1;
    },
    async insertRows({ ref, sequence }, rows) {
      const storedRows: FeedRow[] = [];
      for await (const batch of iterateInBatches(rows)) {
        const result = await client.query(
          `insert into pg_temp.isto_servers
           select $1, $2, * from json_to_recordset($3) as feed(${FEED_COLUMN_DEFINITIONS.join(", ")})
           returning ${Object.keys(FEED_COLUMNS).join(", ")}`,
          [ref, sequence, JSON.stringify(batch)],
        );
        // The round trip converts each Date to its ISO string.
        storedRows.push(...JSON.parse(JSON.stringify(result.rows)));
      }
      return storedRows;
    },
    commit: async () => void (await client.query("commit")),
  };
}
