import { once } from "node:events";
import { IstoError } from "../../schemas/rules/errors.ts";
import { MINUTE } from "../../schemas/rules/limits.ts";
import { spawnBrowserLauncher } from "./spawn-browser-launcher.ts";
import { getSystemLabels } from "./system-labels.ts";
import { showSystemNotification } from "./system-notification.ts";
import type { PresenterContext, WindowPresenter } from "./window-presenter.ts";

const PAGE_LOAD_TIMEOUT_MS = 2 * MINUTE;

/** A page cannot raise its own tab, so `show` opens a new one unless a tab has the focus or is loading. */
export function createBrowserPresenter(): WindowPresenter {
  let pendingTab: Promise<void> | undefined;
  return {
    show(context) {
      if (context.sseClients.hasFocusedClient()) return;
      pendingTab ??= openTab(context).finally(() => {
        pendingTab = undefined;
      });
      return pendingTab;
    },
    showNotification(kind) {
      showSystemNotification(getSystemLabels([new Intl.DateTimeFormat().resolvedOptions().locale])[kind]);
    },
  };
}

/** Resolves when the new page has connected. */
async function openTab({ sseClients, issueTicket }: PresenterContext): Promise<void> {
  const ticket = issueTicket();
  const controller = new AbortController();
  const { signal } = controller;
  const timer = setTimeout(() => controller.abort(), PAGE_LOAD_TIMEOUT_MS).unref();
  const launchBrowser = async (): Promise<void> => {
    const launcher = await spawnBrowserLauncher(ticket.url);
    const abortOnFailure = (exitCode: number | null): void => void (exitCode && controller.abort());
    abortOnFailure(launcher.once("exit", abortOnFailure).exitCode);
  };
  // An existing tab may reconnect when the browser is raised, so only a connection after the redemption counts.
  const connection = once(ticket.events, "redeemed", { signal }).then(() => sseClients.waitForConnection(signal));
  try {
    await Promise.all([connection, launchBrowser()]);
  } catch {
    // The cause is omitted because it may contain the ticket.
    if (sseClients.isEmpty()) throw new IstoError("unavailable", "Cannot open a browser.");
  } finally {
    clearTimeout(timer);
    controller.abort();
    ticket.revoke();
  }
}
