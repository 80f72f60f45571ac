import type { Query } from "../../../discovery/registry/query.ts";
import { formatShellCommand } from "../../../util/format-shell-command.ts";
import { formatProxyFlags } from "../../connect/proxy-launch.ts";
import { type AgentFlags, getHomeDirectory } from "../../open.ts";
import type { ToolsOptions } from "../../tools/types.ts";

type CommandAdvice = Required<Pick<ToolsOptions, "formatSelectionAdvice" | "formatForgetAdvice">>;

/**
 * Commands for the person's terminal, which has neither the proxy's variables nor its PATH. `cliPath` is the script
 * of the `isto` command; the .mcpb bundle has none.
 */
export function createCommandAdvice(
  { registry, quorum, home, allowNetwork }: AgentFlags,
  cliPath?: string,
): CommandAdvice {
  const homeDirectory = getHomeDirectory({ home });
  const flags = formatProxyFlags({ registry, quorum, home: homeDirectory, allowNetwork });
  const variables: Record<string, string> = process.versions.electron ? { ELECTRON_RUN_AS_NODE: "1" } : {};

  function formatCommand(args: string[]): string {
    const command = `\`${formatShellCommand(["isto", ...args])}\``;
    if (cliPath === undefined) return command;
    return `${command} (without isto on their PATH: \`${formatShellCommand([process.execPath, cliPath, ...args], variables)}\`)`;
  }

  return {
    formatSelectionAdvice({ country, category, language }: Query) {
      const args = ["prefer", country, category, "HOST", ...(language ? ["--language", language] : []), ...flags];
      return `The person can run ${formatCommand(args)} with their holder's host as HOST. Never run it for them. Then call again without requestId.`;
    },
    formatForgetAdvice({ country, category }: Query) {
      const command = formatCommand(["forget", country, category, "--home", homeDirectory]);
      return `To undo always, call intent_list_intents with openWindow: true and they can do it under Settings, or they can run ${command}.`;
    },
  };
}
