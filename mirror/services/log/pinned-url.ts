import { formatSource } from "../../../discovery/registry/source.ts";
import type { RegistryServerConfig } from "../../config.ts";
import { listSnapshotKeyIds } from "../../db/key-repository.ts";
import type { Db } from "../../db/types.ts";
import { listLogKeys } from "./log-signer.ts";

/** The registry's URL with its current and next keys. Only a registry with witnesses adds its log to the pin. */
export async function getPinnedUrl(
  db: Db,
  { publicUrl, witnesses }: Pick<RegistryServerConfig, "publicUrl" | "witnesses">,
): Promise<string> {
  const log = witnesses && {
    keys: await listLogKeys(db),
    witnesses: witnesses.addresses.map(({ key }) => key),
    threshold: witnesses.threshold,
  };
  return formatSource({ url: `${publicUrl}/registry.json`, keys: await listSnapshotKeyIds(db), ...(log && { log }) });
}
