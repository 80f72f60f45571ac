import type { Kysely } from "kysely";
import { asNotNull, asPrimaryKey } from "./columns.ts";

export async function createIdentityTables({ schema }: Kysely<unknown>): Promise<void> {
  const statements = [
    schema
      .createTable("callers")
      .addColumn("subject", "text", asPrimaryKey)
      .addColumn("kind", "text", asNotNull)
      .addColumn("state", "text", asNotNull)
      .addColumn("key_sha256", "text", (column) => column.unique()),
    schema
      .createTable("key_sets")
      .addColumn("purpose", "text")
      .addColumn("owner", "text")
      .addColumn("keys", "text", asNotNull)
      .addColumn("read_at", "bigint", asNotNull)
      .addColumn("tried_at", "bigint", asNotNull)
      .addPrimaryKeyConstraint("one_key_set", ["purpose", "owner"]),
    schema
      .createTable("revoked_keys")
      .addColumn("agent", "text")
      .addColumn("kid", "text")
      .addPrimaryKeyConstraint("one_revocation", ["kid", "agent"]),
    schema
      .createTable("nonces")
      .addColumn("scope", "text")
      .addColumn("sha256", "text")
      .addColumn("keep_until", "bigint", asNotNull)
      .addPrimaryKeyConstraint("one_use", ["scope", "sha256"]),
  ];
  for (const statement of statements) await statement.execute();
}
