import { createHash } from "node:crypto";
import type { AgentFlags } from "../../resolver/open.ts";

export interface DesktopFlags extends AgentFlags {
  /** The loopback origin at which the sandbox serves the pages of its `.example` hosts. */
  sandboxUrl?: string;
}

/**
 * Identifies the flags that change an app's behavior within one home directory. A running app is reused only by a
 * command with the same id, so that no registry or pin is dropped.
 */
export function getConfigId({ registry, quorum, allowNetwork, sandboxUrl }: DesktopFlags): string {
  const config = JSON.stringify([registry ?? [], quorum, allowNetwork ?? [], sandboxUrl]);
  return createHash("sha256").update(config).digest("hex").slice(0, 16);
}
