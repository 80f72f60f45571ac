import type { Command } from "@commander-js/extra-typings";
import { createListOption } from "../options.ts";

export function addSandboxCommand(program: Command): void {
  program
    .command("sandbox")
    .description("run sample holders, a registry and its mirror on this machine, offline")
    .addOption(createListOption("--holder <url>", "also list your own MCP server, such as http://localhost:3000/mcp"))
    .action(async ({ holder = [] }) => (await import("../../sandbox/sandbox.ts")).runSandbox(holder));
}
