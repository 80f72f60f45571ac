import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { app, BrowserWindow, dialog, Menu, Notification, nativeImage, shell, Tray } from "electron";
import { getHomeDirectory } from "../../resolver/open.ts";
import { getErrorMessage } from "../../schemas/rules/errors.ts";
import { startDesktopApp } from "../server/desktop-app.ts";
import { getConfigId } from "../server/flags.ts";
import { APP_NAME, getSystemLabels } from "../server/system-labels.ts";
import type { WindowPresenter } from "../server/window-presenter.ts";
import { parseFlagsSwitch } from "./flags-switch.ts";
import { restrictNavigation, restrictSession, webPreferences } from "./security-policy.ts";

const flags = parseFlagsSwitch(process.argv);
const icon = join(import.meta.dirname, "icon.png");

// The single-instance lock is in userData. A start with other flags needs its own lock, or its flags would be ignored.
const userDataDirectory = join(getHomeDirectory(flags), "shell", getConfigId(flags));
mkdirSync(userDataDirectory, { recursive: true, mode: 0o700 });
app.setPath("userData", userDataDirectory);
// Not awaited: Electron emits "ready" only after this module has been evaluated.
if (app.requestSingleInstanceLock()) app.whenReady().then(startShell).catch(exitWithError);
else app.quit();

async function startShell(): Promise<void> {
  // Windows shows an app's notifications only under the id that its installer registered.
  if (process.platform === "win32") app.setAppUserModelId("isto.discovery.desktop");
  const openExternal = (url: string) => shell.openExternal(url).catch(showError);
  app.on("web-contents-created", (_event, page) => restrictNavigation(page, openExternal, flags.sandboxUrl));
  Menu.setApplicationMenu(
    Menu.buildFromTemplate([
      { role: process.platform === "darwin" ? "appMenu" : "fileMenu" },
      { role: "editMenu" },
      { role: "viewMenu" },
    ]),
  );
  const size = { width: 760, height: 820, minWidth: 360, minHeight: 480 };
  const window = new BrowserWindow({ ...size, icon, show: false, autoHideMenuBar: true, webPreferences });
  const showWindow = () => {
    if (window.isMinimized()) window.restore();
    window.show();
  };
  app.on("second-instance", showWindow).on("activate", showWindow);

  const server = await startDesktopApp(flags, createTrayPresenter(showWindow));
  console.log("Isto is running. Quit it from the tray.");
  // Closing only hides the window, so that proxies can still submit prompts.
  window.on("close", (event) => {
    event.preventDefault();
    window.hide();
  });
  app.once("before-quit", (event) => {
    event.preventDefault();
    server.close().finally(() => app.exit());
  });
  restrictSession(window.webContents.session, server.url);
  await window.loadURL(server.url);
  showWindow();
}

/** Creates the tray icon, and a presenter that uses it, the app's badge and native notifications. */
function createTrayPresenter(showWindow: () => void): WindowPresenter {
  const labels = getSystemLabels(app.getPreferredSystemLanguages());
  const tray = new Tray(nativeImage.createFromPath(icon).resize({ width: process.platform === "darwin" ? 18 : 32 }));
  tray.on("click", showWindow).setToolTip(APP_NAME);
  tray.setContextMenu(
    Menu.buildFromTemplate([
      { label: labels.open, click: showWindow },
      { label: labels.quit, role: "quit" },
    ]),
  );
  const promptNotification = new Notification({ title: APP_NAME, body: labels.promptOpen }).on("click", showWindow);
  let previousCount = 0;
  // A notification that is garbage-collected loses its click listener.
  const notificationsByKind = new Map<string, Notification>();
  return {
    show: showWindow,
    setOpenPromptCount(count) {
      tray.setToolTip(count > 0 ? labels.promptOpen : APP_NAME);
      if (count > previousCount) promptNotification.show();
      if (count === 0) promptNotification.close();
      previousCount = count;
    },
    setUnreadCount: (count) => app.setBadgeCount(count),
    showNotification(kind, openView) {
      const notification = new Notification({ title: APP_NAME, body: labels[kind] }).on("click", openView);
      notificationsByKind.get(kind)?.close();
      notificationsByKind.set(kind, notification);
      notification.show();
    },
  };
}

function showError(error: unknown): void {
  dialog.showErrorBox(APP_NAME, getErrorMessage(error));
}

function exitWithError(error: unknown): void {
  showError(error);
  app.exit(1);
}
