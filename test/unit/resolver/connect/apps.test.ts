import { describe, expect, it } from "vitest";
import { parseAppId, resolveConfigPath } from "../../../../resolver/connect/apps.ts";
import { buildProxyLaunch, escapePercentExpansion } from "../../../../resolver/connect/proxy-launch.ts";

const HOME_DIRECTORIES = { linux: "/home/u", darwin: "/Users/u", win32: "C:\\Users\\u" };
const getPath = (platform, id, env = {}, exists = () => false) =>
  resolveConfigPath(id, { platform, home: HOME_DIRECTORIES[platform], env, exists });

describe("resolveConfigPath", () => {
  it.each([
    ["linux", "claude-desktop", "/home/u/.config/Claude/claude_desktop_config.json"],
    ["darwin", "claude-desktop", "/Users/u/Library/Application Support/Claude/claude_desktop_config.json"],
    ["win32", "claude-desktop", "C:\\Users\\u\\AppData\\Roaming\\Claude\\claude_desktop_config.json"],
    ["linux", "claude-code", "/home/u/.claude.json"],
    ["darwin", "claude-code", "/Users/u/.claude.json"],
    ["win32", "claude-code", "C:\\Users\\u\\.claude.json"],
    ["linux", "cursor", "/home/u/.cursor/mcp.json"],
    ["darwin", "cursor", "/Users/u/.cursor/mcp.json"],
    ["win32", "cursor", "C:\\Users\\u\\.cursor\\mcp.json"],
    ["linux", "vscode", "/home/u/.config/Code/User/mcp.json"],
    ["darwin", "vscode", "/Users/u/Library/Application Support/Code/User/mcp.json"],
    ["win32", "vscode", "C:\\Users\\u\\AppData\\Roaming\\Code\\User\\mcp.json"],
    ["linux", "gemini-cli", "/home/u/.gemini/settings.json"],
    ["darwin", "gemini-cli", "/Users/u/.gemini/settings.json"],
    ["win32", "gemini-cli", "C:\\Users\\u\\.gemini\\settings.json"],
    ["linux", "codex", "/home/u/.codex/config.toml"],
    ["win32", "codex", "C:\\Users\\u\\.codex\\config.toml"],
    ["darwin", "opencode", "/Users/u/.config/opencode/opencode.json"],
    ["win32", "opencode", "C:\\Users\\u\\.config\\opencode\\opencode.json"],
  ])("on %s, for %s", (platform, id, path) => {
    expect(getPath(platform, id)).toBe(path);
  });

  it.each([
    ["linux", "vscode", { XDG_CONFIG_HOME: "/c" }, "/c/Code/User/mcp.json"],
    ["linux", "vscode", { VSCODE_PORTABLE: "/p" }, "/p/user-data/User/mcp.json"],
    ["win32", "vscode", { APPDATA: "D:\\R" }, "D:\\R\\Code\\User\\mcp.json"],
    ["darwin", "claude-code", { CLAUDE_CONFIG_DIR: "/c" }, "/c/.claude.json"],
    ["linux", "gemini-cli", { GEMINI_CLI_HOME: "/g" }, "/g/.gemini/settings.json"],
    ["linux", "gemini-cli", { GEMINI_CLI_HOME: "" }, "/home/u/.gemini/settings.json"],
    ["darwin", "vscode", { VSCODE_APPDATA: "/a" }, "/a/Code/User/mcp.json"],
    ["linux", "codex", { CODEX_HOME: "/x" }, "/x/config.toml"],
    ["linux", "opencode", { XDG_CONFIG_HOME: "/c" }, "/c/opencode/opencode.json"],
  ])("on %s, for %s, follows %j", (platform, id, env, path) => {
    expect(getPath(platform, id, env)).toBe(path);
  });

  it("prefers an existing opencode.jsonc", () => {
    expect(getPath("linux", "opencode", {}, () => true)).toBe("/home/u/.config/opencode/opencode.jsonc");
  });

  it("uses the virtualized directory of an MSIX installation of Claude Desktop", () => {
    expect(getPath("win32", "claude-desktop", { LOCALAPPDATA: "D:\\L" }, () => true)).toBe(
      "D:\\L\\Packages\\Claude_pzs8sxrjxfjjc\\LocalCache\\Roaming\\Claude\\claude_desktop_config.json",
    );
  });
});

it("parseAppId accepts common spellings and rejects ambiguous ones", () => {
  const names = ["VS Code", "vs-code", "Claude_Desktop", "gemini", "Gemini CLI", "claude", ""];
  expect(names.map(parseAppId)).toEqual([
    "vscode",
    "vscode",
    "claude-desktop",
    "gemini-cli",
    "gemini-cli",
    undefined,
    undefined,
  ]);
});

describe("buildProxyLaunch", () => {
  const buildLaunch = (runtime, env = {}) =>
    buildProxyLaunch({ kind: "node", executablePath: "/n", scriptPath: "/s", ...runtime }, {}, env);

  it.each([
    ["/opt/homebrew/Cellar/node/24.1.0/bin/node", "/opt/homebrew/opt/node/bin/node"],
    ["/usr/local/Cellar/node@22/22.3.0_1/bin/node", "/usr/local/opt/node@22/bin/node"],
    ["/snap/node/9876/bin/node", "/snap/node/current/bin/node"],
    ["C:\\Program Files\\nodejs\\node.exe", "C:\\Program Files\\nodejs\\node.exe"],
  ])("uses a path that survives an upgrade for %s", (executablePath, command) => {
    expect(buildLaunch({ executablePath }).command).toBe(command);
  });

  it("runs the installed Electron app as Node", () => {
    expect(buildLaunch({ kind: "electron", executablePath: "/opt/Isto/isto-desktop" })).toEqual({
      command: "/opt/Isto/isto-desktop",
      args: ["/s", "proxy"],
      env: { ELECTRON_RUN_AS_NODE: "1" },
    });
  });

  it("forwards XDG_DATA_HOME", () => {
    expect(buildLaunch({}, { XDG_DATA_HOME: "/data" }).env).toEqual({ XDG_DATA_HOME: "/data" });
  });

  it("forwards only the network variables, in either letter case", () => {
    const env = { https_proxy: "http://u:pa$s@proxy.example", NO_PROXY: ".example", ALL_PROXY: "", TOKEN: "secret" };
    expect(buildLaunch({}, env).env).toEqual({ HTTPS_PROXY: "http://u:pa%24s@proxy.example", NO_PROXY: ".example" });
  });
});

it("escapePercentExpansion leaves no %NAME% pattern, and the value is restored by expanding undefined variables", () => {
  const url = "http://user:%C5%BEaba%21@proxy.example";
  const escaped = escapePercentExpansion({ command: "/n", args: [], env: { HTTPS_PROXY: url } }).env.HTTPS_PROXY;
  expect(escaped).not.toMatch(/%\w+%/);
  expect(escaped.replace(/\$\{\w+\}/g, "")).toBe(url);
});
