import type { AgentFlags } from "../open.ts";
import type { Resolver } from "../resolver.ts";
import type { Chooser } from "../selection/prompt.ts";

/** The proxy's access to the desktop UI. A chooser rejects with an `IstoError` if its window closes unexpectedly. */
export interface DesktopLink {
  /** Resolves to undefined unless the desktop app is running. */
  appChooser(): Promise<Chooser | undefined>;
  /** The same UI in a browser. Resolves to undefined if there is no display. */
  browserChooser(): Promise<Chooser | undefined>;
  /** Opens the list of requests. Resolves to whether a window was opened. */
  openWindow(): Promise<boolean>;
  close(): Promise<void>;
}

/** Injected by the entry point, because resolver/ must not import desktop/. Called on first use. */
export type LoadDesktop = (resolver: Resolver, flags: AgentFlags) => Promise<DesktopLink>;
