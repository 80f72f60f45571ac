import type { Command } from "@commander-js/extra-typings";
import { createAllowNetworkOption, createHomeOption, createJsonOption } from "../options.ts";
import { addFindCommand, declareQueryCommand } from "./find-command.ts";

const loadActions = () => import("./actions.ts");
const loadPersonalDataActions = () => import("./personal-data-actions.ts");

export function addResolverCommands(program: Command): void {
  addFindCommand(program, async (query, flags) => (await import("./run-find.ts")).runFind(query, flags));

  declareQueryCommand(
    program,
    "choose",
    "select up to five holders in the terminal, and verify them against their descriptors",
  )
    .addOption(createAllowNetworkOption())
    .addOption(createJsonOption())
    .action(async (country, category, flags) =>
      (await loadActions()).runChoose({ country, category, language: flags.language }, flags),
    );

  declareQueryCommand(program, "prefer", "always use this holder for a country and category")
    .argument("<host>", "the holder's host, or the URL of one of its servers")
    .action(async (country, category, host, flags) =>
      (await loadActions()).runPrefer({ country, category, language: flags.language }, host, flags),
    );

  program
    .command("forget")
    .description("delete saved preferences: all, those for a country, or one")
    .argument("[country]", "only those for this country")
    .argument("[category]", "only the one for this category")
    .addOption(createHomeOption())
    .action(async (country, category, flags) => (await loadActions()).runForget({ country, category }, flags));

  const addPersonCommand = (name: string, description: string) =>
    program
      .command(name)
      .description(description)
      .addOption(createHomeOption())
      .option("--person <id>", "a person of the HTTP proxy or of an embedding host")
      .option("--database <url>", "the HTTP proxy's PostgreSQL database, instead of --home");

  addPersonCommand("export", "print a person's wishes, matches and preferences as JSON").action(async (flags) =>
    (await loadPersonalDataActions()).runExport(flags),
  );

  addPersonCommand("erase", "withdraw a person's open wishes, and delete all of their data")
    .option("--no-withdraw", "contact no holder, so open wishes stay open")
    .option("--yes", "erase without asking; required without a terminal")
    .addOption(createAllowNetworkOption())
    .addOption(createJsonOption())
    .action(async (flags) => (await loadPersonalDataActions()).runErase(flags));
}
