import type { Kysely } from "kysely";
import { asNotNull, asPrimaryKey } from "./columns.ts";

export async function createPrincipalTables({ schema }: Kysely<unknown>): Promise<void> {
  const statements = [
    schema
      .createTable("principals")
      .addColumn("subject", "text", asPrimaryKey)
      .addColumn("id", "text", asNotNull)
      .addColumn("feed", "text", asNotNull)
      .addColumn("standing", "text"),
    schema
      .createTable("sync_replies")
      .addColumn("subject", "text", asNotNull)
      .addColumn("key", "text", asNotNull)
      .addColumn("at", "bigint", asNotNull)
      .addColumn("fingerprint", "text", asNotNull)
      .addColumn("reply", "text")
      .addPrimaryKeyConstraint("one_reply_a_key", ["subject", "key"]),
    schema.createIndex("sync_replies_by_time").on("sync_replies").columns(["subject", "at"]),
    schema
      .createTable("outbox")
      .addColumn("id", "text", asPrimaryKey)
      .addColumn("subject", "text", asNotNull)
      .addColumn("failures", "bigint", asNotNull)
      .addColumn("due_at", "bigint", asNotNull)
      .addColumn("claim", "text")
      .addColumn("body", "text", asNotNull)
      .addColumn("next_body", "text"),
    schema.createIndex("outbox_by_time").on("outbox").column("due_at"),
    schema
      .createTable("destination_visits")
      .addColumn("ref", "text", asPrimaryKey)
      .addColumn("subject", "text", asNotNull)
      .addColumn("due_at", "bigint", asNotNull)
      .addColumn("since", "bigint", asNotNull)
      .addColumn("delivered", "bigint", asNotNull),
  ];
  for (const statement of statements) await statement.execute();
}
