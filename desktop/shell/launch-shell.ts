import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import type { DesktopFlags } from "../server/flags.ts";
import { formatFlagsSwitch } from "./flags-switch.ts";

/** Resolves the `electron` package from `modulePath` without importing it, which would download a missing binary. */
export function findElectronBinary(modulePath: string): string | undefined {
  try {
    const directory = dirname(createRequire(modulePath).resolve("electron/package.json"));
    const binaryPath = join(directory, "dist", readFileSync(join(directory, "path.txt"), "utf8"));
    return existsSync(binaryPath) ? binaryPath : undefined;
  } catch {
    // The package is not installed, or has not downloaded its binary.
    return undefined;
  }
}

/** Runs the app in Electron until it exits. Resolves to false if Electron is not installed or fails. */
export async function launchShell(flags: DesktopFlags): Promise<boolean> {
  const binaryPath = findElectronBinary(import.meta.url);
  if (!binaryPath) return false;
  // An editor's terminal may set this variable, which makes Electron run as Node.
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: undefined };
  const args = [join(import.meta.dirname, "../shell"), formatFlagsSwitch(flags)];
  const child = spawn(binaryPath, args, { env, stdio: "inherit" });
  const killChild = () => child.kill();
  process.on("SIGTERM", killChild);
  const [exitCode] = await once(child, "exit").catch(() => []);
  process.off("SIGTERM", killChild);
  return exitCode === 0 || child.killed;
}
