import { formatShellCommand } from "../util/format-shell-command.ts";
import { CLI_PATH, type Environment, USER_SETTING_PATTERN } from "./process-manager.ts";

/** Formats a shell command that runs `isto` with `variables` set and the user's own settings cleared. */
export function formatCommandLine(variables: Environment, args: string[], { env, platform } = process): string {
  return formatShellCommand(["node", CLI_PATH, ...args], addClearedVariables(variables, env), platform);
}

/** Formats a shell command that sets `variables` and clears the user's own settings for the rest of the session. */
export function formatExportCommand(variables: Environment, { env, platform } = process): string {
  const assignments = formatShellCommand([], addClearedVariables(variables, env), platform);
  return platform === "win32" ? assignments.replace(/ &$/, "") : `export ${assignments}`;
}

function addClearedVariables(variables: Environment, env: NodeJS.ProcessEnv): Environment {
  const clearedNames = Object.keys(env).filter(
    (name) => env[name] && USER_SETTING_PATTERN.test(name) && !(name in variables),
  );
  return { ...variables, ...Object.fromEntries(clearedNames.map((name) => [name, ""])) };
}
