import { type Kysely, sql } from "kysely";
import { asNotNull, asPrimaryKey } from "./columns.ts";

export async function createCoreTables(db: Kysely<unknown>): Promise<void> {
  const statements = [
    db.schema
      .createTable("revisions")
      .addColumn("latest", "bigint", asNotNull)
      .addColumn("material", "bigint", asNotNull),
    db.schema
      .createTable("hosts")
      .addColumn("host", "text", asPrimaryKey)
      .addColumn("record", "text")
      .addColumn("revision", "bigint", asNotNull)
      .addColumn("written_at", "bigint", asNotNull),
    db.schema.createIndex("hosts_by_revision").on("hosts").columns(["revision", "host"]),
    db.schema.createIndex("hosts_removed").on("hosts").column("written_at").where(sql.ref("record"), "is", null),
    db.schema.createTable("documents").addColumn("name", "text", asPrimaryKey).addColumn("value", "text", asNotNull),
    db.schema
      .createTable("snapshots")
      .addColumn("sha256", "text", asPrimaryKey)
      .addColumn("bytes", "bigint", asNotNull)
      .addColumn("replaced_at", "bigint")
      .addColumn("gzip", "bytea", asNotNull),
    db.schema
      .createTable("keys")
      .addColumn("id", "text", asPrimaryKey)
      .addColumn("purpose", "text", asNotNull)
      .addColumn("state", "text", asNotNull)
      .addColumn("private_jwk", "text", asNotNull)
      .addUniqueConstraint("one_key_per_role", ["purpose", "state"]),
    db.schema
      .createTable("leases")
      .addColumn("name", "text", asPrimaryKey)
      .addColumn("owner", "text", asNotNull)
      .addColumn("expires_at", "bigint", asNotNull),
    db.schema.createTable("submissions").addColumn("host", "text", asPrimaryKey).addColumn("at", "bigint", asNotNull),
    db.schema
      .createTable("daily_counts")
      .addColumn("day", "bigint", asNotNull)
      .addColumn("name", "text", asNotNull)
      .addColumn("count", "bigint", asNotNull)
      .addPrimaryKeyConstraint("one_count_a_day", ["day", "name"]),
    db.schema.createTable("exclusions").addColumn("host", "text", asPrimaryKey).addColumn("kind", "text", asNotNull),
    db.schema
      .createTable("audit_trail")
      .addColumn("id", "text", asPrimaryKey)
      .addColumn("at", "bigint", asNotNull)
      .addColumn("action", "text", asNotNull)
      .addColumn("subject", "text", asNotNull)
      .addColumn("reason", "text", asNotNull),
  ];
  for (const statement of statements) await statement.execute();
  await sql`insert into revisions (latest, material) values (0, 0)`.execute(db);
}
