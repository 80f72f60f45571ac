import { IstoError } from "../../../schemas/rules/errors.ts";
import type { RegistryServerConfig } from "../../config.ts";
import { createBackup } from "../../db/backup.ts";
import { deleteHostObjects } from "../../db/log/object-repository.ts";
import type { Store } from "../../db/types.ts";
import { deleteHostFindings } from "../../db/witness/finding-repository.ts";
import type { UpstreamSync } from "../../services/interfaces.ts";
import { listLogKeys } from "../../services/log/log-signer.ts";
import { getPinnedUrl } from "../../services/log/pinned-url.ts";
import { type KeptHostDependencies, setHostKept } from "../../services/moderation/kept-hosts.ts";
import { createNextKey, promoteNextKey } from "../../services/publishing/keys.ts";
import { type AdminCommand, bindAdminCommands } from "./admin-command.ts";
import { registryCommandDefinitions } from "./command-definitions.ts";

export interface RegistryCommandsDependencies extends KeptHostDependencies {
  store: Store;
  upstream?: Pick<UpstreamSync, "sync" | "acceptQuarantinedList"> | undefined;
  config: Pick<RegistryServerConfig, "publicUrl" | "witnesses">;
}

export function createRegistryCommands(dependencies: RegistryCommandsDependencies): AdminCommand[] {
  const { store, upstream, config } = dependencies;
  const getPin = async (): Promise<object> => ({ pin: await getPinnedUrl(store.db, config) });

  function requireUpstream(): NonNullable<typeof upstream> {
    if (upstream) return upstream;
    throw new IstoError("refused", "This command needs an upstream, and this registry is not a mirror.");
  }

  async function setKept(host: string, isKept: boolean): Promise<object> {
    requireUpstream();
    return { host, kept: isKept, listed: await setHostKept(dependencies, host, isKept) };
  }

  return bindAdminCommands(registryCommandDefinitions, {
    pin: getPin,
    "log-key": async () => ({ logKey: (await listLogKeys(store.db))[0] }),
    "delete-history": async ({ args: [host] }) => ({
      host,
      deletedObjectCount: await deleteHostObjects(store.db, host),
      deletedFindingCount: await deleteHostFindings(store.db, host),
    }),
    "add-key": () => createNextKey(store.db).then(getPin),
    "rotate-key": () => promoteNextKey(store.db).then(getPin),
    backup: ({ args: [file] }) => createBackup(store, file).then(() => ({ file })),
    keep: ({ args: [host] }) => setKept(host, true),
    unkeep: ({ args: [host] }) => setKept(host, false),
    accept: () => requireUpstream().acceptQuarantinedList(),
    sync: () => requireUpstream().sync("changes"),
  });
}
