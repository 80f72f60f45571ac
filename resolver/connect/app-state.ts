import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { homedir } from "node:os";
import { basename, delimiter, dirname, isAbsolute, join } from "node:path";
import { type AppId, apps, resolveConfigPath } from "./apps.ts";
import { readConfigFile } from "./config-file.ts";
import { type ConfigSummary, summarizeConfig } from "./proxy-entry.ts";

export type AppState = "connected" | "not-connected" | "not-installed";

export function getConfigPath(id: AppId): string {
  return resolveConfigPath(id, { platform: process.platform, home: homedir(), env: process.env, exists: existsSync });
}

/** `connected` requires an installed app, and an entry whose executable and script exist. */
export async function getAppState(id: AppId): Promise<AppState> {
  const file = getConfigPath(id);
  const { commandLine, hasOtherSettings } = await readConfigFile(file)
    .then(({ text }) => summarizeConfig(apps[id], text))
    // Connecting reports why the file is invalid.
    .catch((): ConfigSummary => ({ hasOtherSettings: true }));
  if (!hasOtherSettings && !isOnPath(apps[id].executableName) && !(await hasAppFiles(file))) return "not-installed";
  const programPaths = commandLine?.slice(0, commandLine.indexOf("proxy")).filter((path) => isAbsolute(path));
  return programPaths?.every((path) => existsSync(path)) ? "connected" : "not-connected";
}

function isOnPath(executableName: string | undefined): boolean {
  if (!executableName) return false;
  const extensions = process.platform === "win32" ? [".exe", ".cmd"] : [""];
  const directories = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  return directories.some((directory) =>
    extensions.some((extension) => existsSync(join(directory, executableName + extension))),
  );
}

/** Whether the app's directory contains a file that `isto connect` did not write. */
async function hasAppFiles(configPath: string): Promise<boolean> {
  if (dirname(configPath) === homedir()) return false;
  const names = await readdir(dirname(configPath)).catch(() => []);
  return names.some((name) => !name.startsWith(basename(configPath)));
}
