import type { Kysely } from "kysely";
import { asNotNull } from "./columns.ts";

/** Adds delivery health, suspended delivery jobs, and the state of signers' revocation lists. */
export async function addAdcpDeliveryState({ schema }: Kysely<unknown>): Promise<void> {
  const statements = [
    schema
      .createTable("delivery_health")
      .addColumn("subject", "text", asNotNull)
      .addColumn("target", "text", asNotNull)
      .addColumn("succeeded_at", "bigint")
      .addColumn("failed_at", "bigint")
      .addColumn("failure", "text")
      .addPrimaryKeyConstraint("delivery_health_key", ["subject", "target"]),
    schema.alterTable("destination_visits").addColumn("suspended", "bigint", (column) => column.notNull().defaultTo(0)),
    schema.alterTable("key_sets").addColumn("revocation_schedule", "text"),
    schema.createIndex("outbox_by_subject").on("outbox").column("subject"),
    schema.createIndex("destination_visits_by_subject").on("destination_visits").column("subject"),
  ];
  for (const statement of statements) await statement.execute();
}
