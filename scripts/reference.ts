import { writeFile } from "node:fs/promises";
import { pathToFileURL } from "node:url";
import { Command, type CommandUnknownOpts, type Option } from "@commander-js/extra-typings";
import { glob } from "tinyglobby";
import { problemKinds } from "../schemas/rules/problems.ts";

const INTRODUCTION = `# Reference

Generated from the source by \`npm run reference\`.

Each flag is also an environment variable: \`--allow-network\` is \`ISTO_ALLOW_NETWORK\`. In a variable, commas or spaces separate the values
of a repeatable flag. An empty variable counts as unset.

The exit code is 0 for success, 1 for a negative result (no match, a failed check, differences), 2 for invalid usage or input, and 3 if a
server is unavailable.
`;

function formatTable(header: string[], rows: string[][]): string {
  const formatRow = (cells: string[]): string => `| ${cells.map(escapeCell).join(" | ")} |`;
  return rows.length === 0
    ? ""
    : `${[formatRow(header), `|${"---|".repeat(header.length)}`, ...rows.map(formatRow)].join("\n")}\n`;
}

function escapeCell(text: string): string {
  return (text.startsWith("`") ? text : text.replaceAll("<", "&lt;")).replaceAll("|", "\\|");
}

function formatUsage(command: CommandUnknownOpts): string {
  const placeholders = command.registeredArguments.map((argument) =>
    argument.required ? `<${argument.name()}>` : `[${argument.name()}]`,
  );
  return [command.name(), ...placeholders].join(" ");
}

function buildOptionRow({ flags, description, argChoices, defaultValue, defaultValueDescription }: Option): string[] {
  const choices = argChoices ? `: ${argChoices.join(", ")}` : "";
  return [`\`${flags}\``, `${description}${choices}`, String(defaultValueDescription ?? defaultValue ?? "")];
}

function formatCommand(command: CommandUnknownOpts): string {
  const sections = [
    `### \`isto ${formatUsage(command)}\`\n`,
    `${command.description().replace(/^./, (first) => first.toUpperCase())}.\n`,
    formatTable(
      ["Argument", "Meaning"],
      command.registeredArguments
        .filter((argument) => argument.description)
        .map((argument) => [`\`${argument.name()}\``, argument.description]),
    ),
    formatTable(
      ["Command", "Does", "Flags"],
      command.commands.map((subcommand) => [
        `\`${formatUsage(subcommand)}\``,
        subcommand.description(),
        subcommand.options.map(({ long }) => `\`${long}\``).join(" "),
      ]),
    ),
    formatTable(["Flag", "Meaning", "Default"], listOptions(command).map(buildOptionRow)),
  ];
  return sections.filter(Boolean).join("\n");
}

function listOptions(command: CommandUnknownOpts): Option[] {
  const allOptions = [command, ...command.commands].flatMap(({ options }) => options);
  return [...new Map(allOptions.map((option) => [option.flags, option])).values()];
}

async function loadCommands(): Promise<CommandUnknownOpts[]> {
  const program = new Command("isto");
  for (const path of await glob("cli/*/commands.ts", { absolute: true })) {
    const exports: Record<string, (program: Command) => void> = await import(pathToFileURL(path).href);
    for (const [name, addCommands] of Object.entries(exports)) if (name.startsWith("add")) addCommands(program);
  }
  return program.commands.toSorted((a, b) => (a.name() < b.name() ? -1 : 1));
}

const problemRows = Object.entries(problemKinds).map(([code, { section, effect, isExtension, summary, fix }]) => [
  `\`${code}\``,
  isExtension ? `${section}, ours` : section,
  effect,
  summary,
  fix,
]);
const page = [
  INTRODUCTION,
  "## Commands\n",
  ...(await loadCommands()).map(formatCommand),
  "## Problem codes\n",
  'Codes are stable. "Ours" marks a rule beyond the specification. A mirror never reports its upstream for a host that fails only such a rule.\n',
  formatTable(["Code", "Section", "Effect", "Meaning", "Fix"], problemRows),
];
await writeFile(process.argv[2] ?? "docs/reference.md", page.join("\n"));
