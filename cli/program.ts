import { Command, CommanderError, type CommandUnknownOpts, type Option } from "@commander-js/extra-typings";
import { type ErrorKind, getErrorCode, getErrorMessage, IstoError } from "../schemas/rules/errors.ts";
import { VERSION } from "../schemas/rules/version.ts";

const EXIT_CODES: Record<ErrorKind, number> = { refused: 1, input: 2, unavailable: 3 };
/** The options for which an empty value means "none". */
const MAY_BE_EMPTY = /^--(reason|language|allow-network|trust-proxy|peer|operator-name|operator-contact) /;

/** A command whose options are also environment variables: `--allow-network` is `ISTO_ALLOW_NETWORK`. */
export class IstoCommand extends Command {
  override createCommand(name?: string): Command {
    return new IstoCommand(name);
  }

  override addOption(option: Option): never {
    const variableName = `ISTO_${option.name().replaceAll("-", "_").toUpperCase()}`;
    const value = process.env[variableName];
    // Commander treats every defined variable as set, even an empty one or "false" for a boolean option.
    const unsetPattern = option.required ? /^$/ : /^(|0|false|no|off)$/i;
    if (value === undefined || !unsetPattern.test(value)) option.env(variableName);
    // An unset shell variable, as in --registry "$PIN", must not select the option's default.
    if (option.required && !MAY_BE_EMPTY.test(option.flags)) {
      this.on(`option:${option.name()}`, (text: string) => {
        if (text.trim() === "") throw new IstoError("input", `${option.long} must not be empty.`);
      });
    }
    return super.addOption(option) as never;
  }
}

/** Returns `isto` with no commands. */
export function createProgram(): Command {
  return new IstoCommand("isto")
    .description("Find the holders that serve a person's wish, or run a registry of them.")
    .version(VERSION)
    .showHelpAfterError("Run the command with --help for its usage.")
    .exitOverride();
}

/** Runs the command that `args` selects, and reports a failure as one line on stderr and an exit code. */
export async function runProgram(program: CommandUnknownOpts, args: string[]): Promise<void> {
  // EPIPE is not a failure: the reader, such as `head`, needs no more output.
  process.stdout.on("error", (error) => process.exit(getErrorCode(error) === "EPIPE" ? undefined : reportError(error)));
  try {
    await program.parseAsync(args, { from: "user" });
  } catch (error) {
    process.exitCode = reportError(error);
  }
}

/** Prints `error` unless Commander already has, and returns its exit code. */
function reportError(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : EXIT_CODES.input;
  process.stderr.write(`isto: ${getErrorMessage(error)}\n`);
  return EXIT_CODES[error instanceof IstoError ? error.kind : "unavailable"];
}
