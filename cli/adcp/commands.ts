import { type Command, Option } from "@commander-js/extra-typings";
import { createJsonOption } from "../options.ts";
import { createTokenOption } from "./token-option.ts";

export function addPrincipalCommands(program: Command): void {
  const principal = program.command("principal").description("read or set your configuration at an AdCP agent");
  const addSubcommand = (name: string, description: string) =>
    principal
      .command(name)
      .description(description)
      .requiredOption("--agent <url>", "the agent's MCP endpoint; for an origin, its /adcp/mcp")
      .addOption(createTokenOption("--token <token>", "an API key or an OAuth access token"))
      .addOption(
        new Option("--signing-key <file>", "sign each request with this private JWK instead").conflicts("token"),
      )
      .addOption(createJsonOption());

  addSubcommand("show", "print your configuration and its delivery health").action(async (options) => {
    await (await import("./principal-command.ts")).showPrincipal(options);
  });

  addSubcommand("apply", "replace the configuration sections in a JSON file")
    .argument("<file>", "a configuration, or a complete sync_principal request")
    .option("--dry-run", "validate the file without changing anything")
    .action(async (file, options) => {
      await (await import("./principal-command.ts")).applyPrincipal(file, options);
    });
}
