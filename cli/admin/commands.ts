import { type Command, type CommandUnknownOpts, Option } from "@commander-js/extra-typings";
import { adcpCommandDefinitions } from "../../mirror/adcp/admin-command-definitions.ts";
import type { AdminCommandDefinition } from "../../mirror/http/admin/admin-command.ts";
import {
  moderationCommandDefinitions,
  registryCommandDefinitions,
} from "../../mirror/http/admin/command-definitions.ts";
import { witnessCommandDefinitions } from "../../mirror/http/admin/witness-command-definitions.ts";
import { createJsonOption } from "../options.ts";
import { createDatabaseOption, createDataOption } from "../registry/options.ts";
import type { AdminFlags } from "./run-admin-command.ts";
import { addStoreCommands } from "./store-commands.ts";

export function addAdminCommands(program: Command): void {
  const admin = program
    .command("admin")
    .description("operate a running registry")
    .addOption(createDataOption())
    .addOption(createJsonOption());
  admin.configureHelp({ showGlobalOptions: true });

  const definitions = {
    ...moderationCommandDefinitions,
    ...registryCommandDefinitions,
    ...witnessCommandDefinitions,
    ...adcpCommandDefinitions,
  };
  for (const [name, definition] of Object.entries(definitions)) addServerCommand(admin, name, definition);
  addStoreCommands(admin);
}

function addServerCommand(admin: CommandUnknownOpts, name: string, definition: AdminCommandDefinition): void {
  const { summary, argumentNames = [], options = {}, isAudited } = definition;
  const command = admin.command(name).description(summary);
  for (const argumentName of argumentNames) command.argument(`<${argumentName}>`);
  for (const { flags, description, choices } of Object.values(options)) {
    const option = new Option(flags, description);
    command.addOption(choices ? option.choices(choices) : option);
  }
  if (isAudited) {
    command.option("--reason <text>", "the private reason, for the audit log");
    command.option("--actor <name>", "the name in the audit log; your login name by default");
  }
  if (name === "trail") command.addOption(createDatabaseOption());
  command.action(async () => {
    const { runAdminCommand } = await import("./run-admin-command.ts");
    await runAdminCommand(name, definition, command.args, command.optsWithGlobals() as AdminFlags);
  });
}
