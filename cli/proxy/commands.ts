import { type Command, Option } from "@commander-js/extra-typings";
import { IstoError } from "../../schemas/rules/errors.ts";
import { createIntegerParser } from "../options.ts";
import { createDurationOption } from "../registry/options.ts";
import { proxyUi } from "./proxy-ui.ts";
import { declareProxyCommand, runStdioProxy } from "./stdio-command.ts";

const HTTP_OPTIONS_GROUP = "Options with --http:";

export function addProxyCommand(program: Command): void {
  declareProxyCommand(program)
    .option("--http", "serve many people over Streamable HTTP")
    .optionsGroup(HTTP_OPTIONS_GROUP)
    .addOption(
      new Option("--port <port>", "the TCP port; 0 selects a free one")
        .argParser(createIntegerParser(0, 65_535))
        .default(8090),
    )
    .addOption(
      new Option("--metrics-port <port>", "serve /metrics on this loopback port").argParser(
        createIntegerParser(0, 65_535),
      ),
    )
    .option("--listen <address>", "the address to listen on", "127.0.0.1")
    .option("--public-url <url>", "the origin at which clients reach this proxy")
    .option("--database <url>", "a PostgreSQL database that several instances share, instead of --home")
    .option("--host-token <token>", "the bearer token of a host that names each person in the Isto-Person header")
    .option("--oauth-issuer <url>", "accept this issuer's access tokens; their subject is the person")
    .addOption(
      new Option("--rate-limit <count>", "the maximum number of tool calls per person and minute")
        .argParser(createIntegerParser(1, 100_000_000))
        .default(600),
    )
    .addOption(createDurationOption("--retention <duration>", "how long a closed wish is stored", "90d", "36500d"))
    .action(async (options, command) => {
      if (options.http) {
        if (options.prompt === "desktop") throw new IstoError("input", "--prompt desktop cannot be used with --http.");
        return (await import("../../resolver/proxy/http/serve-http-proxy.ts")).serveHttpProxy(
          options,
          proxyUi.chatView,
        );
      }
      // A variable such as ISTO_PORT may be meant for another command, so only flags are rejected.
      const httpOption = command.options.find(
        (option) =>
          option.helpGroupHeading === HTTP_OPTIONS_GROUP &&
          command.getOptionValueSource(option.attributeName()) === "cli",
      );
      if (httpOption) throw new IstoError("input", `${httpOption.long} requires --http.`);
      return runStdioProxy(options);
    });
}
