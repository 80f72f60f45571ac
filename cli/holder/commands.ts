import type { Command } from "@commander-js/extra-typings";
import { MCP_REGISTRY_ORIGIN, REFERENCE_ORIGIN, REFERENCE_REGISTRY, TERMS_PATH } from "../../schemas/rules/protocol.ts";
import { createAllowNetworkOption, createJsonOption, createListOption } from "../options.ts";

const REFERENCE_TERMS = REFERENCE_ORIGIN + TERMS_PATH;

/** Parses a list, so that a second registry, for example in ISTO_REGISTRY, is reported instead of ignored. */
function createSingleRegistryOption(description: string) {
  const option = createListOption("--registry <url>", description);
  option.description = `${description}; ${REFERENCE_REGISTRY} by default`;
  return option;
}

export function addHolderCommands(program: Command): void {
  program
    .command("init")
    .description("write a holder's descriptor; in a terminal, prompts for missing options")
    .option("--host <host>", "the host that will publish it, such as www.example.com")
    .option("--operator <name>", "the operator's name")
    .option("--contact <address>", "a role address such as info@example.com; it is published")
    .option("--url <url>", "the MCP server's URL; defaults to https://HOST/mcp")
    .addOption(createListOption("--country <code>", "a country that it serves, such as SK"))
    .addOption(createListOption("--category <category>", "vehicle, property or a URI"))
    .addOption(createListOption("--language <tag>", "a language in which it accepts wishes, such as sk"))
    .option("--mcp-registry-name <name>", "the server's name in the MCP Registry")
    .option("--terms <url>", "the registry terms that the holder accepts", REFERENCE_TERMS)
    .option("--out <file>", "the output file", "isto-intents.json")
    .option("--force", "replace the file if it exists")
    .action(async (options) => (await import("./init.ts")).runInitCommand(options));

  program
    .command("check")
    .description("run the registry's check on a host, a descriptor file or a server in development")
    .argument("[host-or-file]")
    .option("--url <url>", "check this MCP server without a descriptor, such as http://localhost:3000/mcp")
    .option("--host <host>", "the host that will publish the file, or declare the --url server")
    .option("--strict", "exit with 1 on any warning or failing server")
    .option("--exercise", "publish, read and withdraw a marked test wish; use it only on your own server")
    .option("--offline", "validate the file without contacting its servers")
    .option("--terms <url>", "the expected value of registry.terms", REFERENCE_TERMS)
    .option("--mcp-registry <url>", "the MCP Registry in which to look up mcpRegistryName, or off", MCP_REGISTRY_ORIGIN)
    .addOption(createAllowNetworkOption())
    .addOption(createJsonOption())
    .action(async (target, options) => (await import("./check.ts")).runCheckCommand(target, options));

  program
    .command("submit")
    .description("submit a host to a registry")
    .argument("<host>")
    .addOption(createSingleRegistryOption("the registry"))
    .action(async (host, options) => (await import("./submit.ts")).runSubmitCommand(host, options));

  program
    .command("status")
    .description("show whether a registry lists a host, since when, and the reason if it does not")
    .argument("<host>")
    .addOption(createSingleRegistryOption("the registry, as URL or URL#key=KEY to verify its list"))
    .addOption(createJsonOption())
    .action(async (host, options) => (await import("./status.ts")).runStatusCommand(host, options));
}
