import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { afterEach, beforeEach, expect, it, vi } from "vitest";
import { getAppState, getConfigPath } from "../../../../resolver/connect/app-state.ts";
import { APP_IDS, apps } from "../../../../resolver/connect/apps.ts";
import { addProxyEntry } from "../../../../resolver/connect/proxy-entry.ts";
import { cliPath, createTempDirectory } from "../../../support/cli.ts";
import { createTempPlatform } from "../../../support/resolver/connect/machine.ts";

beforeEach(() => {
  for (const [name, value] of Object.entries({ ...createTempPlatform().env, PATH: "" })) vi.stubEnv(name, value);
});
afterEach(() => vi.unstubAllEnvs());

function writeEntry(id, scriptPath) {
  const launch = { command: process.execPath, args: [scriptPath, "proxy"], env: {} };
  mkdirSync(dirname(getConfigPath(id)), { recursive: true });
  writeFileSync(getConfigPath(id), addProxyEntry(apps[id], "", launch));
}

function installApp(id) {
  const { executableName } = apps[id];
  if (!executableName) return writeFileSync(join(dirname(getConfigPath(id)), "Preferences"), "");
  vi.stubEnv("PATH", createTempDirectory());
  for (const extension of ["", ".exe"]) writeFileSync(join(process.env.PATH, executableName + extension), "");
}

it.each(APP_IDS)("%s is connected only while it is installed and the entry's script exists", async (id) => {
  expect(await getAppState(id)).toBe("not-installed");
  writeEntry(id, cliPath);
  expect(await getAppState(id)).toBe("not-installed");
  installApp(id);
  expect(await getAppState(id)).toBe("connected");
  writeEntry(id, join(createTempDirectory(), "deleted.js"));
  expect(await getAppState(id)).toBe("not-connected");
});

it("an app with an invalid configuration file is installed and not connected", async () => {
  writeFileSync(getConfigPath("claude-code"), "{");
  expect(await getAppState("claude-code")).toBe("not-connected");
});
