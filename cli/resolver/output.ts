import type { FindResult, Holder } from "../../discovery/registry/result.ts";
import type { AgentFlags } from "../../resolver/agent-flags.ts";
import { formatHolderLines } from "../../resolver/selection/format-prompt.ts";
import type { Resolution } from "../../resolver/types.ts";

export type ResolverFlags = AgentFlags & { json?: boolean };

export const printLines = (lines: string[]): void => void process.stdout.write(`${lines.join("\n")}\n`);

/** Sets the exit code of an unsuccessful result, and prints its message unless the JSON output contains it. */
export function reportFailure(result: FindResult | Resolution, { json }: ResolverFlags): void {
  if (result.outcome === "found" || result.outcome === "chosen") return;
  if (!json) process.stderr.write(`${result.message}\n`);
  process.exitCode = result.outcome === "unavailable" ? 3 : 1;
}

export function formatHolder(holder: Holder): string {
  return [...formatHolderLines(holder), holder.url].join("\n  ");
}
