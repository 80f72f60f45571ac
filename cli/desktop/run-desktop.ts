import { once } from "node:events";
import { createBrowserPresenter } from "../../desktop/server/browser-presenter.ts";
import { startDesktopApp } from "../../desktop/server/desktop-app.ts";
import { type DesktopFlags, getConfigId } from "../../desktop/server/flags.ts";
import { findRunningApp } from "../../desktop/server/link/running-app.ts";
import { launchShell } from "../../desktop/shell/launch-shell.ts";
import { getHomeDirectory } from "../../resolver/open.ts";
import { hasDisplay } from "../../resolver/selection/has-display.ts";

export async function runDesktop({ open, ...flags }: DesktopFlags & { open: boolean }): Promise<void> {
  const shouldOpen = open && hasDisplay();
  if (shouldOpen) {
    const runningApp = await findRunningApp(getHomeDirectory(flags), getConfigId(flags));
    if (await runningApp?.show()) return console.log("Isto is already running.");
    if (await launchShell(flags)) return;
  }

  const shutdown = Promise.race(["SIGINT", "SIGTERM", "SIGHUP"].map((signal) => once(process, signal)));
  const app = await startDesktopApp(flags, shouldOpen ? createBrowserPresenter() : { show() {} });
  const printUrl = (): void => console.log(app.url);
  if (shouldOpen) {
    console.log("Isto is running, and opens in your browser. Ctrl-C stops it.");
    app.show("choose").catch(printUrl);
  } else {
    printUrl();
  }
  await shutdown;
  await app.close();
}
