import type { Kysely } from "kysely";
import { asNotNull, asPrimaryKey } from "./columns.ts";

export async function createWitnessTables(db: Kysely<unknown>): Promise<void> {
  const statements = [
    db.schema
      .createTable("cosigned_checkpoints")
      .addColumn("origin", "text", asPrimaryKey)
      .addColumn("log_key", "text", asNotNull)
      .addColumn("note", "text", asNotNull),
    db.schema
      .createTable("refused_checkpoints")
      .addColumn("body", "text", asPrimaryKey)
      .addColumn("log_key", "text", asNotNull)
      .addColumn("note", "text", asNotNull),
    db.schema
      .createTable("upstream_tiles")
      .addColumn("level", "bigint", asNotNull)
      .addColumn("tile_index", "bigint", asNotNull)
      .addColumn("hashes", "bytea", asNotNull)
      .addPrimaryKeyConstraint("upstream_tiles_key", ["level", "tile_index"]),
    db.schema
      .createTable("upstream_leaves")
      .addColumn("host", "text", asPrimaryKey)
      .addColumn("leaf_index", "bigint", asNotNull)
      .addColumn("leaf", "text", asNotNull)
      .addColumn("object_body", "text"),
    db.schema.createIndex("upstream_leaves_by_index").on("upstream_leaves").column("leaf_index"),
    db.schema
      .createTable("upstream_snapshots")
      .addColumn("leaf_index", "bigint", asPrimaryKey)
      .addColumn("digest", "text", asNotNull)
      .addColumn("leaf", "text", asNotNull)
      .addColumn("seen_at", "bigint", asNotNull),
    db.schema.createIndex("upstream_snapshots_by_digest").on("upstream_snapshots").columns(["digest", "leaf_index"]),
    db.schema
      .createTable("findings")
      .addColumn("subject", "text", asNotNull)
      .addColumn("id", "text", asNotNull)
      .addColumn("recorded_at", "bigint", asNotNull)
      .addColumn("list_sha256", "text")
      .addColumn("finding", "text", asNotNull)
      .addPrimaryKeyConstraint("findings_key", ["subject", "id"]),
    db.schema.createIndex("findings_by_list").on("findings").column("list_sha256"),
    db.schema
      .createTable("signed_lists")
      .addColumn("sha256", "text", asPrimaryKey)
      .addColumn("gzip", "bytea", asNotNull),
  ];
  for (const statement of statements) await statement.execute();
}
