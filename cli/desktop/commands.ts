import { type Command, InvalidArgumentError } from "@commander-js/extra-typings";
import { createAllowNetworkOption, createHomeOption, createQuorumOption, createRegistryOption } from "../options.ts";

export function addDesktopCommand(program: Command): void {
  program
    .command("desktop")
    .description("open the desktop app, in which a person selects holders and tracks their wishes")
    .option("--no-open", "print the app's URL without opening it")
    .option(
      "--sandbox-url <url>",
      "open links to .example hosts at this loopback URL, which isto sandbox prints",
      parseSandboxUrl,
    )
    .addOption(createRegistryOption())
    .addOption(createQuorumOption())
    .addOption(createHomeOption())
    .addOption(createAllowNetworkOption())
    .action(async (flags) => (await import("./run-desktop.ts")).runDesktop(flags));
}

function parseSandboxUrl(text: string): string {
  const url = URL.parse(text);
  if (url?.protocol === "http:" && url.hostname === "127.0.0.1") return url.origin;
  throw new InvalidArgumentError("Expected http://127.0.0.1:PORT.");
}
