import type { Kysely } from "kysely";
import { asNotNull, asPrimaryKey } from "./columns.ts";

export async function createLogTables(db: Kysely<unknown>): Promise<void> {
  const statements = [
    db.schema
      .createTable("log_leaves")
      .addColumn("leaf_index", "bigint", asPrimaryKey)
      .addColumn("type", "text", asNotNull)
      .addColumn("host", "text")
      .addColumn("object", "text")
      .addColumn("leaf", "text", asNotNull),
    db.schema.createIndex("log_leaves_by_host").on("log_leaves").columns(["host", "leaf_index"]),
    db.schema
      .createTable("log_tiles")
      .addColumn("level", "bigint", asNotNull)
      .addColumn("tile_index", "bigint", asNotNull)
      .addColumn("hashes", "bytea", asNotNull)
      .addPrimaryKeyConstraint("one_tile_per_position", ["level", "tile_index"]),
    db.schema
      .createTable("log_objects")
      .addColumn("sha256", "text", asPrimaryKey)
      .addColumn("host", "text", asNotNull)
      .addColumn("body", "text", asNotNull),
    db.schema.createIndex("log_objects_by_host").on("log_objects").column("host"),
    db.schema.createTable("log_hosts").addColumn("host", "text", asPrimaryKey).addColumn("entry_object", "text"),
    db.schema
      .createTable("log_queue")
      .addColumn("position", "bigint", asPrimaryKey)
      .addColumn("host", "text", asNotNull)
      .addColumn("time", "bigint", asNotNull)
      .addColumn("object", "text", asNotNull),
  ];
  for (const statement of statements) await statement.execute();
}
