import { spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, readFileSync, realpathSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { buildSync } from "esbuild";
import { beforeAll, describe, expect, it, onTestFinished } from "vitest";
import { createTempDirectory } from "../../../support/cli.ts";
import { runAction } from "../../../support/desktop/client.ts";
import { repositoryRoot } from "../../../support/prerequisites.ts";
import { createTempPlatform } from "../../../support/resolver/connect/machine.ts";

const REGISTRY_URL = "https://list.example/registry.json";

/** An `electron` package for Node: it prints the URL that the window loads, and quits on SIGTERM. */
const ELECTRON_MODULE = `
import { createMockElectron, emitCancelable } from "./test/support/desktop/mock-electron.ts";
const { exports: api, window } = createMockElectron((implementation = () => {}) => implementation);
window.loadURL = async (url) => console.log(url);
api.app.exit = (code) => process.exit(code);
process.on("SIGTERM", () => emitCancelable(api.app, "before-quit"));
export const { app, BrowserWindow, Tray, Notification, dialog, shell, Menu, nativeImage } = api;`;

describe.runIf(process.platform === "linux")("the built shell with a mock Electron", () => {
  const parentDirectory = realpathSync(createTempDirectory());
  const directory = join(parentDirectory, "app");

  function writeFile(name, text) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), text, { mode: 0o755 });
  }

  beforeAll(() => {
    symlinkSync(join(repositoryRoot, "node_modules"), join(parentDirectory, "node_modules"));
    cpSync(join(repositoryRoot, "dist"), join(directory, "dist"), { recursive: true });
    writeFile("package.json", '{"type": "module"}');
    writeFile("node_modules/electron/package.json", '{"type": "module", "main": "index.js"}');
    buildSync({
      stdin: { contents: ELECTRON_MODULE, resolveDir: repositoryRoot },
      ...{ bundle: true, format: "esm", platform: "node", outfile: join(directory, "node_modules/electron/index.js") },
    });
    writeFile("node_modules/electron/path.txt", "run");
    writeFile("node_modules/electron/dist/run", `#!/bin/sh\n[ -z "$FAIL_START" ] && exec '${process.execPath}' "$@"\n`);
    writeFile("dist/isto-discovery.mcpb", "");
    writeFile("bin/browser", '#!/bin/sh\n[ -z "$FAIL_OPEN" ] && echo "$1" > "$HOME/opened"\n');
  });

  function spawnNode(args, variables = {}) {
    const { home, env } = createTempPlatform();
    const desktopEnv = { BROWSER: join(directory, "bin/browser"), DISPLAY: "", XDG_CURRENT_DESKTOP: "X-Generic" };
    const child = spawn(process.execPath, args, {
      cwd: directory,
      env: { ...process.env, ...env, ...desktopEnv, ...variables },
    });
    const completion = once(child, "close");
    const stopProcess = () => child.kill() && completion;
    onTestFinished(stopProcess);
    let output = "";
    child.stdout.on("data", (text) => (output += text));
    async function waitForUrl() {
      await expect.poll(() => output).toMatch(/^http:.*\n/m);
      return output.match(/^http:.*/m)[0];
    }
    return { stopProcess, waitForUrl, readOpenedPath: () => readFileSync(join(home, "opened"), "utf8") };
  }

  const spawnCommand = (variables = {}) =>
    spawnNode(["dist/cli.js", "desktop", "--home", createTempDirectory(), "--registry", REGISTRY_URL], variables);
  const readProxyArgs = ({ file }) => JSON.parse(readFileSync(file, "utf8")).mcpServers.isto.args;

  it("is started by isto desktop with its flags, connects without the bundle, and exits with the command", async () => {
    const shell = spawnCommand();
    const url = await shell.waitForUrl();
    expect(readProxyArgs(await runAction(url, "connectApp", { id: "claude-desktop" }))).toContain(REGISTRY_URL);
    expect(await shell.stopProcess()).toEqual([0, null]);
    await expect(fetch(url)).rejects.toThrow();
  });

  it("without flags, connects Claude Desktop with the bundle and other apps with a file", async () => {
    const shell = spawnNode(["dist/shell"]);
    const url = await shell.waitForUrl();
    expect(await runAction(url, "connectApp", { id: "claude-desktop" })).toEqual({ kind: "bundle-opened" });
    await expect.poll(shell.readOpenedPath).toBe(`${directory}/dist/isto-discovery.mcpb\n`);
    const result = await runAction(url, "connectApp", { id: "cursor" });
    expect(readProxyArgs(result)).toEqual([`${directory}/dist/cli.js`, "proxy"]);
  });

  it("writes the configuration file if no app opens the bundle", async () => {
    const url = await spawnNode(["dist/shell"], { FAIL_OPEN: "1" }).waitForUrl();
    expect(await runAction(url, "connectApp", { id: "claude-desktop" })).toMatchObject({ kind: "changed" });
  });

  it("falls back to the browser if Electron fails to start", async () => {
    await expect.poll(spawnCommand({ FAIL_START: "1" }).readOpenedPath).toContain("http://127.0.0.1:");
  });
});
