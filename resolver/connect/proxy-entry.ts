import { IstoError } from "../../schemas/rules/errors.ts";
import { isObject } from "../../schemas/rules/shape.ts";
import type { AgentApp } from "./apps.ts";
import { type ConfigEditor, SERVER_NAME } from "./config-editor.ts";
import { createJsonEditor } from "./json-editor.ts";
import { MANAGED_VARIABLES, type ProxyLaunch } from "./proxy-launch.ts";
import { createTomlEditor } from "./toml-editor.ts";

export interface ConfigSummary {
  /** The command and arguments of the proxy's entry, if there is one. */
  commandLine?: string[];
  /** Whether the file contains anything that `addProxyEntry` did not write. */
  hasOtherSettings: boolean;
}

/** Adds or updates the proxy's entry. Fields and variables that the user added to it are preserved. */
export function addProxyEntry(app: AgentApp, text: string, { command, args, env }: ProxyLaunch): string {
  const entry = readServers(app, text)[SERVER_NAME];
  if (entry !== undefined && !getProxyCommandLine(entry)) {
    throw new IstoError("input", `another server is already named "${SERVER_NAME}" in "${app.serversKey}"`);
  }
  const previous = isObject(entry) ? entry : {};
  const isLocal = app.entryType === "local";
  const envKey = isLocal ? "environment" : "env";
  const previousEnv = previous[envKey];
  const userVariables = Object.entries(isObject(previousEnv) ? previousEnv : {}).filter(
    ([name]) => !MANAGED_VARIABLES.includes(name),
  );
  return createEditor(app).setEntry(text, {
    ...(app.entryType && { type: app.entryType }),
    ...previous,
    ...(isLocal ? { command: [command, ...args] } : { command, args }),
    [envKey]: { ...Object.fromEntries(userVariables), ...env },
  });
}

/** Returns `text` unchanged unless the entry named `SERVER_NAME` starts the proxy. */
export function removeProxyEntry(app: AgentApp, text: string): string {
  return getProxyCommandLine(readServers(app, text)[SERVER_NAME]) ? createEditor(app).removeEntry(text) : text;
}

export function summarizeConfig(app: AgentApp, text: string): ConfigSummary {
  const { [SERVER_NAME]: entry, ...otherServers } = readServers(app, text);
  const otherKeys = Object.keys(createEditor(app).parse(text)).filter((key) => key !== app.serversKey);
  return {
    commandLine: getProxyCommandLine(entry),
    hasOtherSettings: otherKeys.length + Object.keys(otherServers).length > 0,
  };
}

function createEditor(app: AgentApp): ConfigEditor {
  return app.syntax === "toml" ? createTomlEditor(app) : createJsonEditor(app);
}

function readServers(app: AgentApp, text: string): Record<string, unknown> {
  const servers = createEditor(app).parse(text)[app.serversKey];
  return isObject(servers) ? servers : {};
}

function getProxyCommandLine(entry: unknown): string[] | undefined {
  const commandLine = isObject(entry) ? [entry.command, entry.args ?? []].flat().map(String) : [];
  return commandLine.includes("proxy") ? commandLine : undefined;
}
