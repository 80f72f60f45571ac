import { posix, win32 } from "node:path";

export const APP_IDS = [
  "claude-desktop",
  "claude-code",
  "cursor",
  "vscode",
  "gemini-cli",
  "codex",
  "opencode",
] as const;
export type AppId = (typeof APP_IDS)[number];

/** The inputs that determine where an app stores its configuration. */
export interface PlatformInfo {
  platform: NodeJS.Platform;
  home: string;
  env: NodeJS.ProcessEnv;
  exists(path: string): boolean;
}

/** What the app's parser accepts. `jsonc` allows comments, trailing commas and a byte-order mark. */
export type ConfigSyntax = "json" | "json-with-comments" | "jsonc" | "toml";

export interface AgentApp {
  name: string;
  /** The app's command, if it installs one on `PATH`. */
  executableName?: string;
  syntax: ConfigSyntax;
  /** The top-level key that contains the MCP servers. */
  serversKey: string;
  /** The value of an entry's `type`. With `local`, the command and its arguments are one array. */
  entryType?: "stdio" | "local";
  /** The path segments of the user-level configuration file. */
  getConfigSegments(platformInfo: PlatformInfo): string[];
  /** Printed after connecting. */
  nextStep: string;
}

export const apps: Record<AppId, AgentApp> = {
  "claude-desktop": {
    name: "Claude Desktop",
    syntax: "json",
    serversKey: "mcpServers",
    getConfigSegments: (platformInfo) => [getClaudeDesktopDirectory(platformInfo), "claude_desktop_config.json"],
    nextStep: "Claude Desktop rewrites this file while it runs. If it is open, quit it and run this command again.",
  },
  "claude-code": {
    name: "Claude Code",
    executableName: "claude",
    syntax: "json",
    serversKey: "mcpServers",
    entryType: "stdio",
    getConfigSegments: ({ home, env }) => [env.CLAUDE_CONFIG_DIR || home, ".claude.json"],
    nextStep: "Restart Claude Code.",
  },
  cursor: {
    name: "Cursor",
    executableName: "cursor",
    syntax: "jsonc",
    serversKey: "mcpServers",
    entryType: "stdio",
    getConfigSegments: ({ home }) => [home, ".cursor", "mcp.json"],
    nextStep: "Restart Cursor.",
  },
  vscode: {
    name: "VS Code",
    executableName: "code",
    syntax: "jsonc",
    serversKey: "servers",
    entryType: "stdio",
    getConfigSegments(platformInfo) {
      const { VSCODE_PORTABLE, VSCODE_APPDATA } = platformInfo.env;
      if (VSCODE_PORTABLE) return [VSCODE_PORTABLE, "user-data", "User", "mcp.json"];
      return [VSCODE_APPDATA || getAppDataDirectory(platformInfo), "Code", "User", "mcp.json"];
    },
    nextStep: "Restart VS Code. It starts MCP servers only in a trusted workspace.",
  },
  "gemini-cli": {
    name: "Gemini CLI",
    executableName: "gemini",
    syntax: "json-with-comments",
    serversKey: "mcpServers",
    getConfigSegments: ({ home, env }) => [env.GEMINI_CLI_HOME || home, ".gemini", "settings.json"],
    nextStep: "Restart Gemini CLI. It starts MCP servers only in a trusted folder.",
  },
  codex: {
    name: "Codex",
    executableName: "codex",
    syntax: "toml",
    serversKey: "mcp_servers",
    getConfigSegments: ({ home, env }) => [...(env.CODEX_HOME ? [env.CODEX_HOME] : [home, ".codex"]), "config.toml"],
    nextStep: "Restart Codex.",
  },
  opencode: {
    name: "OpenCode",
    executableName: "opencode",
    syntax: "jsonc",
    serversKey: "mcp",
    entryType: "local",
    getConfigSegments({ platform, home, env, exists }) {
      // OpenCode uses the XDG location on every platform, and opencode.jsonc overrides opencode.json.
      const { join } = getPathModule(platform);
      const directory = join(env.XDG_CONFIG_HOME || join(home, ".config"), "opencode");
      return [directory, exists(join(directory, "opencode.jsonc")) ? "opencode.jsonc" : "opencode.json"];
    },
    nextStep: "Restart OpenCode.",
  },
};

export function resolveConfigPath(id: AppId, platformInfo: PlatformInfo): string {
  return getPathModule(platformInfo.platform).join(...apps[id].getConfigSegments(platformInfo));
}

/** Accepts spellings such as "VS Code", "claude_desktop" and "gemini". */
export function parseAppId(text: string): AppId | undefined {
  const normalizeName = (name: string): string => name.toLowerCase().replace(/[^a-z]|cli$/g, "");
  return APP_IDS.find((id) => normalizeName(id) === normalizeName(text));
}

function getPathModule(platform: NodeJS.Platform): typeof posix {
  return platform === "win32" ? win32 : posix;
}

function getAppDataDirectory({ platform, home, env }: PlatformInfo): string {
  if (platform === "win32") return env.APPDATA || win32.join(home, "AppData", "Roaming");
  if (platform === "darwin") return posix.join(home, "Library", "Application Support");
  return env.XDG_CONFIG_HOME || posix.join(home, ".config");
}

function getClaudeDesktopDirectory(platformInfo: PlatformInfo): string {
  if (platformInfo.platform !== "win32") return posix.join(getAppDataDirectory(platformInfo), "Claude");
  // An MSIX installation reads a virtualized copy of the documented directory.
  const localAppData = platformInfo.env.LOCALAPPDATA || win32.join(platformInfo.home, "AppData", "Local");
  const msixDirectory = win32.join(localAppData, "Packages", "Claude_pzs8sxrjxfjjc", "LocalCache", "Roaming", "Claude");
  return platformInfo.exists(msixDirectory) ? msixDirectory : win32.join(getAppDataDirectory(platformInfo), "Claude");
}
