import { SECOND } from "../../../schemas/rules/limits.ts";
import type { RegistryServerConfig } from "../../config.ts";
import { storedCosignedSnapshot } from "../../db/log/log-documents.ts";
import type { Store } from "../../db/types.ts";
import type { GaugeDefinition } from "./admin-command.ts";

export interface CosignatureGaugeDependencies {
  config: Pick<RegistryServerConfig, "witnesses">;
  store: Pick<Store, "db">;
  now(): number;
}

export function defineCosignatureGauge({ config, store, now }: CosignatureGaugeDependencies): GaugeDefinition {
  return {
    name: "isto_log_cosignature_remaining_seconds",
    help: "Time until the last cosigned list expires; infinite without --witness",
    async getValue() {
      if (!config.witnesses) return Number.POSITIVE_INFINITY;
      const expiresAt = (await storedCosignedSnapshot.read(store.db))?.expiresAt ?? 0;
      return Math.max(0, expiresAt - now()) / SECOND;
    },
  };
}
