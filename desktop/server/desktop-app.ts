import { getHomeDirectory, openResolver } from "../../resolver/open.ts";
import type { ResolverOptions } from "../../resolver/types.ts";
import { MINUTE } from "../../schemas/rules/limits.ts";
import { runBackgroundPolling } from "./background-polling.ts";
import { type DesktopFlags, getConfigId } from "./flags.ts";
import { generateSecret } from "./http/secret.ts";
import { openAppAddresses } from "./link/app-addresses.ts";
import { createLinkPlugin } from "./link/link-plugin.ts";
import type { WindowPresenter } from "./window-presenter.ts";
import { startWindowServer, type WindowServer } from "./window-server.ts";

interface DesktopAppOptions extends Pick<ResolverOptions, "clock" | "timeouts"> {
  /** The interval at which the app checks for wishes that are due to be polled. */
  pollIntervalMs?: number;
}

/** Starts the window's server and the background polling, and stores the address for proxies to find. */
export async function startDesktopApp(
  flags: DesktopFlags,
  presenter: WindowPresenter,
  { pollIntervalMs = MINUTE, ...resolverOptions }: DesktopAppOptions = {},
): Promise<WindowServer> {
  const resolver = openResolver(flags, resolverOptions);
  const proof = generateSecret();
  const linkPlugin = createLinkPlugin(proof);
  const window = await startWindowServer({ resolver, flags, presenter, linkPlugin });
  const pollingController = new AbortController();
  void runBackgroundPolling(window.inbox, pollIntervalMs, pollingController.signal);

  const addresses = openAppAddresses(getHomeDirectory(flags));
  const url = new URL(`/${linkPlugin.secret}/`, window.url).href;
  const stopServices = async (): Promise<void> => {
    pollingController.abort();
    await window.close();
    await resolver.close();
  };
  try {
    await addresses.put(url, { url, proof, startedAt: Date.now(), configId: getConfigId(flags) });
  } catch (error) {
    await stopServices();
    throw error;
  }
  return { ...window, close: () => addresses.delete(url).finally(stopServices) };
}
