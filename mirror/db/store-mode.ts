import { IstoError } from "../../schemas/rules/errors.ts";
import { defineStoredDocument } from "./documents.ts";
import type { Db } from "./types.ts";

type StoreMode = "mirror" | "reference";

const storedMode = defineStoredDocument<StoreMode>("mode");

/** Saves `mode`. Rejects if the store has hosts from the other mode, whose records are incompatible. */
export async function saveStoreMode(db: Db, mode: StoreMode): Promise<void> {
  const previousMode = await storedMode.read(db);
  if (previousMode === mode) return;
  const hostRow = await db.selectFrom("hosts").select("host").limit(1).executeTakeFirst();
  if (!hostRow) return storedMode.write(db, mode);
  const fix = previousMode === "mirror" ? "Pass --upstream" : "Omit --upstream";
  throw new IstoError("input", `This store belongs to a ${previousMode} instance. ${fix}, or use a different --data.`);
}
