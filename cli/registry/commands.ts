import { type Command, Option } from "@commander-js/extra-typings";
import type { ServeOptions } from "../../mirror/config.ts";
import { createAdcpOptions } from "../adcp/options.ts";
import { createAllowNetworkOption, createIntegerParser, createJsonOption, createListOption } from "../options.ts";
import { createDatabaseOption, createDataOption, createDurationOption } from "./options.ts";

const parsePort = createIntegerParser(0, 65_535);

export function declareServeCommand(program: Command) {
  const command = program
    .command("serve")
    .description("run a registry: the reference instance, or with --upstream a verifying mirror")
    .addOption(new Option("--port <port>", "the public port; 0 selects a free port").argParser(parsePort).default(8080))
    .option("--listen <address>", "the address to listen on", "127.0.0.1")
    .option("--public-url <url>", "the origin at which clients reach this registry")
    .addOption(
      new Option("--admin-port <port>", "the loopback port for admin and /metrics")
        .argParser(parsePort)
        .default(0, "a free port"),
    )
    .addOption(createDataOption())
    .addOption(createDatabaseOption())
    .option("--terms <url>", "the terms that a new holder must name; <public-url>/registry/terms if not given")
    .option("--terms-file <file>", "your own terms as plain text, shown at /registry/terms")
    .option("--operator-name <name>", "the name of this registry's operator")
    .option("--operator-contact <address>", "the operator's contact address for holders")
    .addOption(createDurationOption("--check-interval <duration>", "the time between a host's checks", "6h"))
    .option(
      "--mcp-registry <url>",
      "the MCP Registry for §8 lookups, or off",
      "https://registry.modelcontextprotocol.io",
    )
    .addOption(createListOption("--trust-proxy <cidr>", "a reverse proxy whose X-Forwarded-For header is trusted"))
    .option("--outbound-proxy <url>", "reach holders through this proxy, which must refuse private addresses itself")
    .addOption(createAllowNetworkOption())
    .option("--upstream <url>", "the registry to mirror, as URL or URL#key=KEY")
    .addOption(createListOption("--peer <url>", "on a mirror, another mirror to compare with"))
    .addOption(
      createDurationOption("--sync-interval <duration>", "on a mirror, the time between syncs with upstream", "15m"),
    )
    .addOption(
      createDurationOption(
        "--grace <duration>",
        "on a mirror, how long a difference stays pending before its verdict is final",
        "12h",
      ),
    )
    .addOption(createListOption("--witness <url>", "a witness that cosigns this registry's log, as URL#key=VKEY"))
    .addOption(
      new Option("--witness-threshold <n>", "how many witnesses must cosign a list; a majority if not given").argParser(
        createIntegerParser(1, 100),
      ),
    );
  for (const option of createAdcpOptions()) command.addOption(option);
  return command;
}

export function addRegistryCommands(program: Command): void {
  declareServeCommand(program).action(async (options) =>
    (await import("../../mirror/serve.ts")).serveRegistry(options as ServeOptions),
  );

  program
    .command("audit")
    .description("check every host of a registry once, and compare the results with its list")
    .argument("<url>", "the registry, as URL or URL#key=KEY")
    .addOption(createJsonOption())
    .addOption(createAllowNetworkOption())
    .action(async (url, options) => (await import("./audit.ts")).runAudit(url, options));

  program
    .command("evidence")
    .description("save a mirror's findings about a host as a signed file")
    .argument("<host>")
    .requiredOption("--registry <url>", "the mirror, as URL or URL#key=KEY")
    .requiredOption("--out <file>", "the output file")
    .option("--force", "replace the file if it exists")
    .action(async (host, options) => (await import("./evidence.ts")).runEvidenceCommand(host, options));

  program
    .command("verify")
    .description("verify an evidence file offline, and print its findings")
    .argument("<file>")
    .addOption(createListOption("--key <vkey>", "the mirror's key, and optionally upstream's").makeOptionMandatory())
    .action(async (file, options) => (await import("./evidence.ts")).runVerifyCommand(file, options));
}
