import { type Command, Option } from "@commander-js/extra-typings";
import type { ProxyOptions } from "../../resolver/proxy/types.ts";
import { createAllowNetworkOption, createHomeOption, createQuorumOption, createRegistryOption } from "../options.ts";
import { proxyUi } from "./proxy-ui.ts";

// The .mcpb bundle imports only this file, so that it contains no HTTP server for the proxy and no database driver.

export const createPromptOption = () =>
  new Option("--prompt <target>", "where the person is asked: the agent app (host) or a window (desktop)").choices([
    "auto",
    "host",
    "desktop",
  ] as const);

export function declareProxyCommand(program: Command) {
  return program
    .command("proxy")
    .description("serve every holder to an agent app as one MCP server, by default on stdio")
    .addOption(createRegistryOption())
    .addOption(createQuorumOption())
    .addOption(createHomeOption())
    .addOption(createAllowNetworkOption())
    .addOption(createPromptOption().default("auto" as const));
}

export async function runStdioProxy(options: ProxyOptions): Promise<void> {
  (await import("../../resolver/proxy/stdio/serve-stdio-proxy.ts")).serveStdioProxy(options, proxyUi);
}
