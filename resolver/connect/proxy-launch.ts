import { resolve } from "node:path";
import { type AgentFlags, getHomeDirectory } from "../open.ts";

export interface ProxyFlags extends AgentFlags {
  prompt?: string;
}

/** The command with which an agent app starts the proxy. */
export interface ProxyLaunch {
  command: string;
  args: string[];
  env: Record<string, string>;
}

export interface Runtime {
  kind: "node" | "electron";
  executablePath: string;
  /** The script of the `isto` command. */
  scriptPath: string;
}

const PROXY_URL_VARIABLES = ["HTTPS_PROXY", "ALL_PROXY"];

/** The variables that `buildProxyLaunch` may set. */
export const MANAGED_VARIABLES = [
  ...PROXY_URL_VARIABLES,
  "NO_PROXY",
  "NODE_EXTRA_CA_CERTS",
  "XDG_DATA_HOME",
  "ELECTRON_RUN_AS_NODE",
];

/** Agent apps inherit neither the shell's working directory nor its environment, so every path is absolute. */
export function buildProxyLaunch(runtime: Runtime, flags: ProxyFlags, env: NodeJS.ProcessEnv): ProxyLaunch {
  return {
    command: getStableExecutablePath(runtime.executablePath),
    args: [runtime.scriptPath, "proxy", ...formatProxyFlags(flags)],
    env: { ...(runtime.kind === "electron" && { ELECTRON_RUN_AS_NODE: "1" }), ...getForwardedEnv(env) },
  };
}

export function formatProxyFlags({ registry = [], quorum, home, allowNetwork = [], prompt }: ProxyFlags): string[] {
  return [
    ...registry.flatMap((url) => ["--registry", url]),
    ...(quorum === undefined ? [] : ["--quorum", String(quorum)]),
    ...(home === undefined ? [] : ["--home", getHomeDirectory({ home })]),
    ...allowNetwork.flatMap((range) => ["--allow-network", range]),
    ...(prompt === undefined ? [] : ["--prompt", prompt]),
  ];
}

export function getForwardedEnv(env: NodeJS.ProcessEnv): Record<string, string> {
  const readVariable = (name: string): string | undefined => env[name.toLowerCase()] || env[name];
  const variables = [
    // Agent apps expand $NAME in their configuration. In a URL's password, %24 is equivalent to "$".
    ...PROXY_URL_VARIABLES.map((name) => [name, readVariable(name)?.replaceAll("$", "%24")]),
    ["NO_PROXY", readVariable("NO_PROXY")],
    ["NODE_EXTRA_CA_CERTS", env.NODE_EXTRA_CA_CERTS && resolve(env.NODE_EXTRA_CA_CERTS)],
    // Determines the default home directory, which the proxy shares with the CLI and the desktop app.
    ["XDG_DATA_HOME", env.XDG_DATA_HOME],
  ];
  return Object.fromEntries(variables.filter(([, value]) => value));
}

/**
 * On Windows, Gemini CLI expands `%NAME%` in `env` values, which corrupts percent-encoding such as `%C5%BE`. It has
 * no escape for `%`, but its next pass replaces an undefined `${NAME}` with nothing, so one can split the pattern.
 */
export function escapePercentExpansion(launch: ProxyLaunch): ProxyLaunch {
  const entries = Object.entries(launch.env).map(([name, value]) => [
    name,
    value.replace(/%(?=\w+%)/g, () => `%\${ISTO_UNDEFINED}`),
  ]);
  return { ...launch, env: Object.fromEntries(entries) };
}

export function containsPassword({ env }: ProxyLaunch): boolean {
  return PROXY_URL_VARIABLES.some((name) => env[name]?.includes("@"));
}

/** Homebrew and Snap delete the versioned directory on upgrade, and maintain a symlink to the current version. */
function getStableExecutablePath(executablePath: string): string {
  return executablePath
    .replace(/\/Cellar\/(node(?:@\d+)?)\/[^/]+\//, "/opt/$1/")
    .replace(/^\/snap\/node\/\d+\//, "/snap/node/current/");
}
