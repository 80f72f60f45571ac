import type { DesktopFlags } from "../server/flags.ts";

// One switch holds all flags: on Windows, Electron rejects any argument that follows one that looks like a URL.
const SWITCH_PREFIX = "--isto-flags=";

export function formatFlagsSwitch(flags: DesktopFlags): string {
  return SWITCH_PREFIX + JSON.stringify(flags);
}

export function parseFlagsSwitch(argv: string[]): DesktopFlags {
  return JSON.parse(argv.find((argument) => argument.startsWith(SWITCH_PREFIX))?.slice(SWITCH_PREFIX.length) ?? "{}");
}
