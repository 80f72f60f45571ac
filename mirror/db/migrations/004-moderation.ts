import { type Kysely, sql } from "kysely";

export async function createModerationTables(db: Kysely<unknown>): Promise<void> {
  const statements = [
    db.schema.alterTable("audit_trail").addColumn("actor", "text", (column) => column.notNull().defaultTo("unknown")),
    db.schema.createIndex("audit_trail_by_time").on("audit_trail").columns(["at", "id"]),
    db.schema
      .alterTable("exclusions")
      .addColumn("removal_class", "text", (column) => column.notNull().defaultTo("unspecified")),
    db.schema.alterTable("exclusions").addColumn("excluded_at", "bigint"),
    db.schema
      .createTable("removed_hosts")
      .addColumn("host", "text", (column) => column.primaryKey())
      .addColumn("exclusion_host", "text", (column) => column.notNull()),
    db.schema
      .createTable("withdrawals")
      .addColumn("host", "text", (column) => column.primaryKey())
      .addColumn("at", "bigint", (column) => column.notNull()),
    db.schema
      .createTable("refused_submissions")
      .addColumn("host", "text", (column) => column.primaryKey())
      .addColumn("at", "bigint", (column) => column.notNull())
      .addColumn("problems", "text", (column) => column.notNull()),
    db.schema.createIndex("refused_submissions_by_time").on("refused_submissions").column("at"),
  ];
  for (const statement of statements) await statement.execute();
  await sql`
    update exclusions set excluded_at = (
      select max(at) from audit_trail where subject = exclusions.host and action in ('remove', 'block')
    )`.execute(db);
}
