import { createTempDirectory } from "../../cli.ts";

/** Environment variables that move every agent app's configuration into a temporary directory, on any platform. */
export function createTempPlatform() {
  const home = createTempDirectory();
  const configVariables = [
    "XDG_CONFIG_HOME",
    "APPDATA",
    "LOCALAPPDATA",
    "CLAUDE_CONFIG_DIR",
    "GEMINI_CLI_HOME",
    "VSCODE_PORTABLE",
    "VSCODE_APPDATA",
    "CODEX_HOME",
  ];
  const emptyVariables = Object.fromEntries(
    [...configVariables, "ISTO_HOME", "XDG_DATA_HOME", "NODE_EXTRA_CA_CERTS"].map((name) => [name, ""]),
  );
  return { home, env: { ...emptyVariables, HOME: home, USERPROFILE: home } };
}
