import { describe, expect, it, onTestFinished, vi } from "vitest";
import { findRunningApp } from "../../../../desktop/server/link/running-app.ts";
import { formatFlagsSwitch } from "../../../../desktop/shell/flags-switch.ts";
import { openResolver } from "../../../../resolver/open.ts";
import { createTempDirectory } from "../../../support/cli.ts";
import { runAction } from "../../../support/desktop/client.ts";
import { QUERY, startDesktopEnvironment } from "../../../support/desktop/environment.ts";
import { setIntentStatus } from "../../../support/desktop/holder-faults.ts";
import { stubEnvironment } from "../../../support/desktop/in-process-app.ts";
import { createMockElectron, emitCancelable } from "../../../support/desktop/mock-electron.ts";

let importCount = 0;

/** Evaluates the shell's entry point against a new mock. smoke.test.ts runs it in the real Electron. */
async function importMain(flags, locks = undefined) {
  const electron = createMockElectron(vi.fn, locks);
  vi.doMock("electron", () => electron.exports);
  vi.spyOn(console, "log").mockImplementation(() => {});
  process.argv = ["electron", formatFlagsSwitch(flags)];
  await import(/* @vite-ignore */ `../../../../desktop/shell/main.ts?instance=${++importCount}`);
  return electron;
}

async function startShell(flags, locks = undefined) {
  const electron = await importMain(flags, locks);
  const { app } = electron.exports;
  await expect.poll(() => electron.window.show).toHaveBeenCalledOnce();
  const quitApp = async () => {
    emitCancelable(app, "before-quit");
    await expect.poll(() => app.exit).toHaveBeenCalled();
  };
  onTestFinished(() => void emitCancelable(app, "before-quit"));
  return { ...electron, quitApp, url: getFirstArgument(electron.window.loadURL) };
}

const getFirstArgument = (mock) => mock.mock.calls[0][0];

describe("the shell's main module", () => {
  it("loads the app in a restricted window, hides it on close, and stops the server on quit", async () => {
    const { exports, window, page, session, webRequest, url, quitApp } = await startShell({
      home: createTempDirectory(),
    });
    expect(await (await fetch(url)).text()).toContain("<title>Isto</title>");
    const { webPreferences } = getFirstArgument(exports.BrowserWindow);
    expect(webPreferences).toMatchObject({ sandbox: true, contextIsolation: true, nodeIntegration: false });
    expect(["will-frame-navigate", "will-redirect"].map((name) => emitCancelable(page, name))).toEqual([true, true]);

    const handleWindowOpen = getFirstArgument(page.setWindowOpenHandler);
    for (const url of ["file:///", "https://holder.example/"]) expect(handleWindowOpen({ url }).action).toBe("deny");
    expect(exports.shell.openExternal.mock.calls).toEqual([["https://holder.example/"]]);
    expect(getFirstArgument(session.setPermissionCheckHandler)()).toBe(false);
    expect(getFirstArgument(session.setPermissionRequestHandler)(page, "media", Boolean)).toBe(false);
    const isCancelled = (url) => getFirstArgument(webRequest.onBeforeRequest)({ url }, ({ cancel }) => cancel);
    expect([url, "https://holder.example/"].map(isCancelled)).toEqual([false, true]);

    expect(emitCancelable(window, "close")).toBe(true);
    expect(window.hide).toHaveBeenCalledOnce();
    await quitApp();
    await expect(fetch(url)).rejects.toThrow();
  });

  it("shows the window and a notification without the wish while a prompt is open", async () => {
    const home = createTempDirectory();
    const { exports, window, notification, tray } = await startShell({ home });
    const prompt = { id: "1", query: QUERY, purpose: "publish", wish: { statement: "kombi" }, rows: [], expiresAt: "" };
    const controller = new AbortController();
    const answer = (await findRunningApp(home)).chooser(prompt, { signal: controller.signal });
    await expect.poll(() => window.show).toHaveBeenCalledTimes(2);
    expect(notification.show).toHaveBeenCalledOnce();
    expect(exports.Notification.mock.calls).toEqual([[{ title: "Isto", body: "Požiadavka čaká na váš výber." }]]);
    expect(JSON.stringify(tray.setToolTip.mock.calls)).not.toContain("kombi");
    controller.abort();
    await expect(answer).rejects.toThrow();
    await expect.poll(() => notification.close).toHaveBeenCalled();
  });

  it("polls on start, and shows a badge and a notification that opens the window", async () => {
    const { home, env, holders } = await startDesktopEnvironment();
    stubEnvironment(env);
    const resolver = openResolver({ home });
    onTestFinished(() => resolver.close());
    await resolver.send((await resolver.find(QUERY)).holders[0], QUERY, { statement: "kombi" });
    for (const holder of holders) setIntentStatus(holder, "active");

    const { exports, window, notification } = await startShell({ home });
    await expect.poll(() => notification.show).toHaveBeenCalledOnce();
    expect(exports.Notification).toHaveBeenLastCalledWith({ title: "Isto", body: "Máte nové ponuky." });
    expect(exports.app.setBadgeCount).toHaveBeenLastCalledWith(3);
    notification.emit("click");
    await expect.poll(() => window.show.mock.calls.length).toBeGreaterThan(1);
  });

  it("quits if an instance with the same flags is running, and starts if the registry or its pin differs", async () => {
    const [home, locks] = [createTempDirectory(), new Set()];
    await startShell({ home }, locks);
    const { exports } = await importMain({ home }, locks);
    expect(exports.app.quit).toHaveBeenCalledOnce();
    expect(exports.BrowserWindow).not.toHaveBeenCalled();

    const registryUrl = "https://list.example/registry.json";
    for (const pin of ["", `#key=${"A".repeat(43)}`]) {
      const { url } = await startShell({ home, registry: [registryUrl + pin] }, locks);
      const { registries } = await runAction(url, "getSettings");
      expect(registries.statuses).toEqual([{ url: registryUrl, pinned: pin !== "" }]);
    }
  });

  it("reports a failed start in a dialog and exits with 1", async () => {
    const { exports } = await importMain({ home: createTempDirectory(), registry: ["ftp://list.example"] });
    await expect.poll(() => exports.app.exit).toHaveBeenCalledWith(1);
    expect(exports.dialog.showErrorBox).toHaveBeenCalledWith("Isto", expect.stringContaining("ftp://list.example"));
  });
});
