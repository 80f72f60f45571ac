import { IstoError } from "../../../schemas/rules/errors.ts";
import { HOUR } from "../../../schemas/rules/limits.ts";
import { quoteText } from "../../../schemas/rules/text.ts";
import { listAdcpKeys, listRevokedAdcpKids, promoteNextAdcpKey, revokeAdcpKey } from "../../db/adcp-key-repository.ts";
import type { Db, Store } from "../../db/types.ts";
import { withWriteLock } from "../../db/write-lock.ts";
import { type AdminCommand, bindAdminCommands } from "../../http/admin/admin-command.ts";
import { createKey } from "../../services/publishing/keys.ts";
import { signingKeyCommandDefinitions } from "../admin-command-definitions.ts";

// Keeps signatures that are in flight verifiable after a rotation.
const PREVIOUS_KEY_RETENTION_MS = HOUR;

export function createSigningKeyCommands({ store, now }: { store: Store; now(): number }): AdminCommand[] {
  async function listKeyStates(db: Db): Promise<object> {
    const keys = await listAdcpKeys(db, now());
    return { keys: [...keys, ...(await listRevokedAdcpKids(db)).map((kid) => ({ kid, state: "revoked" }))] };
  }

  function updateKeys(applyUpdate: (transaction: Db) => Promise<void>): Promise<object> {
    return withWriteLock(store, (transaction) => applyUpdate(transaction).then(() => listKeyStates(transaction)));
  }

  async function rotateKey(transaction: Db): Promise<void> {
    if (!(await listAdcpKeys(transaction, now())).some(({ state }) => state === "next")) {
      throw new IstoError("refused", "There is no next AdCP key. Run isto admin add-adcp-key first.");
    }
    await promoteNextAdcpKey(transaction, now(), PREVIOUS_KEY_RETENTION_MS);
  }

  async function revokeKey(transaction: Db, kid: string | undefined): Promise<void> {
    const keys = await listAdcpKeys(transaction, now());
    const key = keys.find((candidate) =>
      kid === undefined ? candidate.state === "signing" : candidate.kid === kid.trim(),
    );
    if (!key)
      throw new IstoError(
        "input",
        `Unknown AdCP key ${quoteText(String(kid))}. Run isto admin adcp-keys to list them.`,
      );
    if (key.state === "signing") {
      await createKey(transaction, "adcp", "next");
      await rotateKey(transaction);
    }
    await revokeAdcpKey(transaction, key.kid);
  }

  return bindAdminCommands(signingKeyCommandDefinitions, {
    "adcp-keys": () => listKeyStates(store.db),
    "add-adcp-key": () => updateKeys(async (transaction) => void (await createKey(transaction, "adcp", "next"))),
    "rotate-adcp-key": () => updateKeys(rotateKey),
    "revoke-adcp-key": ({ options }) => updateKeys((transaction) => revokeKey(transaction, options.kid)),
  });
}
