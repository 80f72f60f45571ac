import { randomUUID } from "node:crypto";
import type { PrincipalConfiguration, PrincipalRecord } from "../../domain/adcp/principal-record.ts";
import { precompileQuery } from "../precompile-query.ts";
import type { Db } from "../types.ts";
import { type AdcpTables, withAdcpTables } from "./tables.ts";

const STORED_PROBE_MISMATCH = "garbled";

const selectPrincipals = (db: Db) => withAdcpTables(db).selectFrom("principals").selectAll();
const selectPrincipal = precompileQuery((db, subject: string) => selectPrincipals(db).where("subject", "=", subject));

const upsertConfiguration = precompileQuery((db, subject: string, id: string, standing: string) =>
  withAdcpTables(db)
    .insertInto("principals")
    .values({ subject, id, standing, feed: "withheld" })
    .onConflict((conflict) =>
      conflict.column("subject").doUpdateSet(({ ref }) => ({ standing: ref("excluded.standing") })),
    )
    .returning(["id", "feed"]),
);

const createPrincipalId = (): string => `prin_${randomUUID()}`;

export async function findPrincipal(db: Db, subject: string): Promise<PrincipalRecord | undefined> {
  const [row] = await selectPrincipal(db, subject);
  return row && toRecord(row);
}

export async function listPrincipals(db: Db): Promise<PrincipalRecord[]> {
  return (await selectPrincipals(db).orderBy("subject").execute()).map(toRecord);
}

/** Creates the record if it does not exist. Resolves to its `id` and `feed`. */
export async function saveConfiguration(
  db: Db,
  subject: string,
  configuration: PrincipalConfiguration,
): Promise<Pick<PrincipalRecord, "id" | "feed">> {
  const json = JSON.stringify(replaceSetupState(configuration, "probeMismatch", STORED_PROBE_MISMATCH));
  const [row] = await upsertConfiguration(db, subject, createPrincipalId(), json);
  return row as NonNullable<typeof row>;
}

/** Creates the record if it does not exist. */
export async function saveFeedGrant(db: Db, subject: string, feed: PrincipalRecord["feed"]): Promise<void> {
  await withAdcpTables(db)
    .insertInto("principals")
    .values({ subject, id: createPrincipalId(), feed })
    .onConflict((conflict) => conflict.column("subject").doUpdateSet({ feed }))
    .execute();
}

export async function deletePrincipal(db: Db, subject: string): Promise<void> {
  for (const table of ["principals", "sync_replies", "outbox", "destination_visits", "delivery_health"] as const) {
    await withAdcpTables(db).deleteFrom(table).where("subject", "=", subject).execute();
  }
}

function toRecord({ standing: json, ...row }: AdcpTables["principals"]): PrincipalRecord {
  const configuration = json ? replaceSetupState(JSON.parse(json), STORED_PROBE_MISMATCH, "probeMismatch") : undefined;
  return { ...row, configuration };
}

function replaceSetupState(configuration: PrincipalConfiguration, from: string, to: string): PrincipalConfiguration {
  const destinations = configuration.destinations.map((generation) =>
    generation.setup === from ? { ...generation, setup: to } : generation,
  );
  return { ...configuration, destinations } as PrincipalConfiguration;
}
