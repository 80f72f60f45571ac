import { setTimeout as sleep } from "node:timers/promises";
import { type AgentFlags, getHomeDirectory } from "../../../resolver/open.ts";
import type { DesktopLink } from "../../../resolver/proxy/desktop-link.ts";
import { hasDisplay } from "../../../resolver/selection/has-display.ts";
import type { Resolver } from "../../../resolver/types.ts";
import { SECOND } from "../../../schemas/rules/limits.ts";
import { createBrowserPresenter } from "../browser-presenter.ts";
import type { WindowServer } from "../window-server.ts";
import { findRunningApp } from "./running-app.ts";

const OPEN_WINDOW_TIMEOUT_MS = 10 * SECOND;

/** Gives a proxy access to the running app, and to a window that it serves itself, which starts on first use. */
export function createDesktopLink(resolver: Resolver, flags: AgentFlags): DesktopLink {
  const home = getHomeDirectory(flags);
  let embeddedWindow: Promise<WindowServer> | undefined;

  function getEmbeddedWindow(): Promise<WindowServer> | undefined {
    if (!hasDisplay()) return undefined;
    embeddedWindow ??= import("../window-server.ts").then(({ startWindowServer }) =>
      startWindowServer({ resolver, flags, presenter: createBrowserPresenter() }),
    );
    return embeddedWindow;
  }

  async function showRequests(): Promise<boolean> {
    if (await (await findRunningApp(home))?.show()) return true;
    const window = await getEmbeddedWindow();
    await window?.show("requests");
    return window !== undefined;
  }

  return {
    appChooser: async () => (await findRunningApp(home))?.chooser,
    browserChooser: async () => (await getEmbeddedWindow())?.chooser,
    // A tool call is waiting, so a browser that is still starting counts as opened.
    openWindow: () =>
      Promise.race([showRequests().catch(() => false), sleep(OPEN_WINDOW_TIMEOUT_MS, true, { ref: false })]),
    close: async () => (await embeddedWindow)?.close(),
  };
}
