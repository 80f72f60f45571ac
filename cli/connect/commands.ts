import { Argument, type Command, InvalidArgumentError, Option } from "@commander-js/extra-typings";
import { APP_IDS, type AppId, parseAppId } from "../../resolver/connect/apps.ts";
import { createAllowNetworkOption, createHomeOption, createQuorumOption, createRegistryOption } from "../options.ts";
import { createPromptOption } from "../proxy/stdio-command.ts";

export function addConnectCommand(program: Command): void {
  program
    .command("connect")
    .description("add the proxy to an agent app, with the flags given here")
    .addArgument(new Argument("<app>", APP_IDS.join(", ")).argParser(parseAppArgument))
    .addOption(new Option("--print", "print the entry instead of writing it").conflicts("remove"))
    .option("--remove", "remove the proxy from the app")
    .addOption(createRegistryOption())
    .addOption(createQuorumOption())
    .addOption(createHomeOption())
    .addOption(createAllowNetworkOption())
    .addOption(createPromptOption())
    .action(async (app, flags) => (await import("./run-connect.ts")).runConnect(app, flags));
}

function parseAppArgument(text: string): AppId {
  const id = parseAppId(text);
  if (id) return id;
  throw new InvalidArgumentError(
    `Expected one of ${APP_IDS.join(", ")}. For another app, copy the output of "isto connect cursor --print".`,
  );
}
