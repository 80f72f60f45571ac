import { homedir } from "node:os";
import { resolve } from "node:path";
import envPaths from "env-paths";
import { parseRegistryConfig, type RegistryConfig } from "./cache/registry-config.ts";
import { readSettings } from "./cache/settings.ts";
import { createFileStore } from "./storage/file-store.ts";
import type { ResolverOptions } from "./types.ts";

/** The flags that every agent-side command accepts. */
export interface AgentFlags {
  registry?: string[];
  quorum?: number;
  home?: string;
  allowNetwork?: string[];
}

export function getHomeDirectory({ home }: AgentFlags): string {
  // An agent app passes its configured arguments without a shell, so `~` arrives unexpanded.
  return home ? resolve(home.replace(/^~(?=$|[/\\])/, homedir)) : envPaths("isto-discovery", { suffix: "" }).data;
}

/** A command on a person's computer uses a home directory and honors `HTTPS_PROXY`. */
export function toResolverOptions(flags: AgentFlags): ResolverOptions & { home: string } {
  const { allowNetwork } = flags;
  return { home: getHomeDirectory(flags), allowNetwork, proxy: "environment", networkProfile: "personal" };
}

/** Reads the saved settings at each use, so that a pin saved in the desktop app applies to a running proxy. */
export function createRegistryConfigReader(
  { registry, quorum }: AgentFlags,
  home: string,
): () => Promise<RegistryConfig> {
  if (registry?.length) {
    const config = parseRegistryConfig({ registries: registry, quorum });
    return async () => config;
  }
  const store = createFileStore(home);
  let cached: { settingsJson: string; config: RegistryConfig } | undefined;
  return async () => {
    const settings = await readSettings(store);
    const settingsJson = JSON.stringify(settings);
    if (cached?.settingsJson !== settingsJson) {
      cached = { settingsJson, config: parseRegistryConfig({ ...settings, quorum: quorum ?? settings.quorum }) };
    }
    return cached.config;
  };
}
