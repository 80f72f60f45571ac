import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { IstoError } from "../../schemas/rules/errors.ts";
import { type AppState, getAppState, getConfigPath } from "./app-state.ts";
import { APP_IDS, type AppId, apps } from "./apps.ts";
import { type EditResult, editConfigFile } from "./config-file.ts";
import { addProxyEntry, removeProxyEntry } from "./proxy-entry.ts";
import {
  buildProxyLaunch,
  containsPassword,
  escapePercentExpansion,
  formatProxyFlags,
  getForwardedEnv,
  type ProxyFlags,
  type ProxyLaunch,
} from "./proxy-launch.ts";

const OPENER_EXIT_TIMEOUT_MS = 5000;

export function listApps(): Promise<{ id: AppId; name: string; state: AppState }[]> {
  return Promise.all(APP_IDS.map(async (id) => ({ id, name: apps[id].name, state: await getAppState(id) })));
}

export function connectApp(id: AppId, flags: ProxyFlags): Promise<EditResult> {
  const launch = getCurrentLaunch(id, flags);
  const options = { acceptsBom: apps[id].syntax === "jsonc", isSecret: containsPassword(launch) };
  return editConfigFile(getConfigPath(id), (text) => addProxyEntry(apps[id], text, launch), options);
}

export function disconnectApp(id: AppId): Promise<EditResult> {
  const options = { acceptsBom: apps[id].syntax === "jsonc" };
  return editConfigFile(getConfigPath(id), (text) => removeProxyEntry(apps[id], text), options);
}

/** The text of a configuration file that contains only the proxy's entry. */
export function formatAppConfig(id: AppId, flags: ProxyFlags): string {
  return addProxyEntry(apps[id], "", getCurrentLaunch(id, flags));
}

/** Like `connectApp`, but opens the .mcpb bundle in Claude Desktop, which then asks the person to confirm. */
export async function connectInOneClick(id: AppId, flags: ProxyFlags): Promise<EditResult | { kind: "bundle-opened" }> {
  const bundlePath = getDistPath("isto-discovery.mcpb");
  // A bundle has no flags or variables, so its proxy would use the default registry.
  const usesDefaults = formatProxyFlags(flags).length + Object.keys(getForwardedEnv(process.env)).length === 0;
  const isOpened = id === "claude-desktop" && usesDefaults && existsSync(bundlePath) && (await tryOpenFile(bundlePath));
  return isOpened ? { kind: "bundle-opened" } : connectApp(id, flags);
}

/** The system's opener fails immediately if no app handles the file. Otherwise it may run as long as the app. */
async function tryOpenFile(path: string): Promise<boolean> {
  const { default: open } = await import("open");
  try {
    const opener = await open(path);
    if (opener.exitCode === null) await Promise.race([once(opener, "exit"), setTimeout(OPENER_EXIT_TIMEOUT_MS)]);
    return !opener.exitCode;
  } catch {
    return false;
  }
}

/** Built code is one directory below cli.js: in dist/chunks, dist/shell or the installed app's app.asar. */
function getDistPath(fileName: string): string {
  return join(import.meta.dirname, "..", fileName);
}

function getCurrentLaunch(id: AppId, flags: ProxyFlags): ProxyLaunch {
  const scriptPath = getDistPath("cli.js");
  if (!existsSync(scriptPath)) {
    throw new IstoError(
      "unavailable",
      "This installation has no isto command. Connect from the desktop app or the CLI.",
    );
  }
  const kind = process.versions.electron ? "electron" : "node";
  const launch = buildProxyLaunch({ kind, executablePath: process.execPath, scriptPath }, flags, process.env);
  return id === "gemini-cli" && process.platform === "win32" ? escapePercentExpansion(launch) : launch;
}
