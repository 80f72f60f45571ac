import type { CosignedSnapshot } from "../../domain/cosigned-snapshot.ts";
import { defineStoredDocument } from "../documents.ts";
import type { Db } from "../types.ts";

/** The first line of every checkpoint, and the name of the log's key. */
export const storedLogOrigin = defineStoredDocument<string>("log-origin");

export const storedCosignedSnapshot = defineStoredDocument<CosignedSnapshot>("log-cosigned");

/** A backup lacks the later leaves, so appending under its origin would fork the log. The next start picks a new one. */
export async function resetLogOrigin(db: Db): Promise<void> {
  await storedLogOrigin.delete(db);
  await storedCosignedSnapshot.delete(db);
}
