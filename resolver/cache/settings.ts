import { formatSource } from "../../discovery/registry/source.ts";
import { IstoError } from "../../schemas/rules/errors.ts";
import { REFERENCE_REGISTRY } from "../../schemas/rules/protocol.ts";
import { openRecords } from "../storage/records.ts";
import type { Store } from "../storage/store.ts";
import { parseRegistryConfig } from "./registry-config.ts";

/** Saved by the desktop app. Every agent-side command uses them unless a flag overrides them. */
export interface Settings {
  /** Each `URL` or `URL#key=KEY`. */
  registries: string[];
  quorum: number;
}

const RECORD_KEY = "registries";

const openSettings = (store: Store) => openRecords<Settings>(store, { name: "settings", version: 1 });

export async function readSettings(store: Store): Promise<Settings> {
  return (await openSettings(store).get(RECORD_KEY)) ?? { registries: [REFERENCE_REGISTRY], quorum: 1 };
}

/** Validates and saves `settings`, and resolves to their canonical form. */
export async function saveSettings(store: Store, settings: Settings): Promise<Settings> {
  const { sources, quorum } = parseRegistryConfig(settings);
  if (sources.length === 0) throw new IstoError("input", "At least one registry is needed.");
  const saved = { registries: sources.map(formatSource), quorum };
  await openSettings(store).put(RECORD_KEY, saved);
  return saved;
}
