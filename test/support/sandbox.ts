import { exec } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { promisify } from "node:util";
import { expect } from "vitest";
import { createTempDirectory, startIsto } from "./cli.ts";
import { writeOsascriptMock } from "./desktop/osascript-mock.ts";
import { runInTerminal } from "./terminal.ts";

export const NO_DISPLAY_ENV = {
  DISPLAY: "",
  WAYLAND_DISPLAY: "",
  WSL_DISTRO_NAME: "",
  BROWSER: "",
  SSH_CONNECTION: "yes",
};

/** An environment with a display, in which `script` replaces the system's browser launcher. */
export function createDisplayEnv(script) {
  const binDirectory = createTempDirectory();
  for (const name of ["xdg-open", "open"]) {
    writeFileSync(join(binDirectory, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }
  writeOsascriptMock(binDirectory);
  return {
    PATH: binDirectory + delimiter + process.env.PATH,
    ...NO_DISPLAY_ENV,
    XDG_CURRENT_DESKTOP: "X-Generic",
    BROWSER: join(binDirectory, "open"),
  };
}

/** An environment with a TMPDIR that needs shell quoting, and with settings that the sandbox must ignore. */
export function createUserEnv() {
  const [HOME, TMPDIR] = [createTempDirectory(), join(createTempDirectory(), "it's temporary")];
  mkdirSync(TMPDIR);
  const xdgEnv = Object.fromEntries(["CONFIG", "DATA", "CACHE", "STATE"].map((kind) => [`XDG_${kind}_HOME`, HOME]));
  const settings = { ISTO_HOME: HOME, ISTO_QUORUM: "5", ISTO_DATABASE: "no database", NO_PROXY: "*" };
  return { HOME, TMPDIR, ...xdgEnv, ...settings, https_proxy: "no proxy", NODE_EXTRA_CA_CERTS: "", NO_COLOR: "1" };
}

/** Starts `isto sandbox` without a terminal. */
export async function startSandbox(args = []) {
  const env = createUserEnv();
  const sandbox = startIsto(["sandbox", ...args], { env, cwd: env.HOME });
  await sandbox.waitForOutput(/The sandbox is running/);
  const { stdout } = sandbox.output;
  const findUrl = (label) => new RegExp(`${label} +(http\\S+)`).exec(stdout)[1];
  const urls = {
    registry: findUrl("Reference registry"),
    mirror: findUrl("Mirror"),
    discrepancies: findUrl("Discrepancies"),
    holderPages: findUrl("Holder pages"),
  };
  return {
    ...sandbox,
    env,
    urls,
    findCommand: (name) =>
      stdout.split("\n").find((line) => new RegExp(`^ +HTTPS_PROXY=\\S+ NODE_EXTRA_CA_CERTS=.* ${name} `).test(line)),
    runInShell: (line) =>
      promisify(exec)(line, { env: { ...process.env, ...env }, cwd: env.HOME }).catch((error) => error),
    async countRunningServers() {
      const results = await Promise.allSettled(Object.values(urls).map((url) => fetch(url)));
      return results.filter(({ status }) => status === "fulfilled").length;
    },
  };
}

/** Starts `isto sandbox` in a terminal with a display, and waits until it opens the desktop app. */
export async function startSandboxWithDisplay() {
  const [HOME, TMPDIR] = [createTempDirectory(), createTempDirectory()];
  const logPath = join(createTempDirectory(), "opened-urls");
  const displayEnv = createDisplayEnv(`echo "$1" >> ${logPath}`);
  const notificationLogPath = join(createTempDirectory(), "notifications");
  writeFileSync(notificationLogPath, "");
  const notifyScript = `#!/bin/sh\necho "$@" >> ${notificationLogPath}\n`;
  writeFileSync(join(dirname(displayEnv.BROWSER), "notify-send"), notifyScript, { mode: 0o755 });
  const terminal = runInTerminal(["sandbox"], { LC_ALL: "en_US.UTF-8", HOME, TMPDIR, ...displayEnv });
  const readOpenedUrl = () => (existsSync(logPath) ? readFileSync(logPath, "utf8").trim() : "");
  await expect.poll(readOpenedUrl, { timeout: 120_000 }).toContain("http");
  return {
    terminal,
    appUrl: readOpenedUrl(),
    readNotifications: () => readFileSync(notificationLogPath, "utf8"),
    listRemainingFiles: () => [...readdirSync(HOME), ...readdirSync(TMPDIR)],
  };
}
