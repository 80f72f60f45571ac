import { createCidrMatcher } from "../../net/http/cidr.ts";
import { parseRegistryConfig } from "../../resolver/cache/registry-config.ts";
import { getAppState, getConfigPath } from "../../resolver/connect/app-state.ts";
import { type AppId, apps } from "../../resolver/connect/apps.ts";
import { connectApp, disconnectApp, formatAppConfig } from "../../resolver/connect/connect.ts";
import type { ProxyFlags } from "../../resolver/connect/proxy-launch.ts";

export async function runConnect(id: AppId, flags: ProxyFlags & { print?: true; remove?: true }): Promise<void> {
  if (flags.remove) return disconnectAndPrintResult(id);
  // Validate the flags now. The proxy's own error would appear only in the agent app's log.
  if (flags.registry) parseRegistryConfig({ registries: flags.registry, quorum: flags.quorum });
  createCidrMatcher(flags.allowNetwork ?? []);
  if (!flags.print) return connectAndPrintResult(id, flags);
  process.stdout.write(formatAppConfig(id, flags));
  process.stderr.write(`${apps[id].name} reads this from ${getConfigPath(id)}\n`);
}

async function connectAndPrintResult(id: AppId, flags: ProxyFlags): Promise<void> {
  const { name, nextStep } = apps[id];
  const { kind, file, backup } = await connectApp(id, flags);
  if ((await getAppState(id)) === "not-installed") {
    console.log(`${name} was not found on this computer. Once it is installed, it will read the entry in ${file}`);
  } else if (kind === "unchanged") {
    console.log(`${name} is already connected in ${file}`);
  } else {
    console.log(`Connected ${name} in ${file}\n${nextStep}`);
  }
  if (backup) console.log(`Backup of the previous file: ${backup}`);
}

async function disconnectAndPrintResult(id: AppId): Promise<void> {
  const { name } = apps[id];
  const { kind, file, backup } = await disconnectApp(id);
  if (kind === "unchanged") console.log(`${name} is not connected in ${file}`);
  else console.log(`Disconnected ${name} in ${file}\nRestart ${name}.\nBackup of the previous file: ${backup}`);
}
