import { type Command, Option } from "@commander-js/extra-typings";
import { createHomeOption, createJsonOption, createQuorumOption, createRegistryOption } from "../options.ts";
import type { runFind } from "./run-find.ts";

/** Declares a command that takes a query and reads the registries. */
export function declareQueryCommand(program: Command, name: string, description: string) {
  return program
    .command(name)
    .description(description)
    .argument("<country>", "an ISO 3166-1 code, such as SK, or a country's name")
    .argument("<category>", "vehicle, property or a URI")
    .addOption(new Option("--language <tag>", "only holders that support this language"))
    .addOption(createRegistryOption())
    .addOption(createQuorumOption())
    .addOption(createHomeOption());
}

export function addFindCommand(program: Command, runAction: typeof runFind): void {
  declareQueryCommand(program, "find", "list the active holders that serve a country and category")
    .addOption(createJsonOption())
    .action((country, category, flags) => runAction({ country, category, language: flags.language }, flags));
}
