import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { SECOND } from "../../../schemas/rules/limits.ts";
import { openResolver } from "../../open.ts";
import { createMemoryStore } from "../../storage/store.ts";
import { createTools } from "../../tools/create-tools.ts";
import { createCallHandler } from "../call-handler.ts";
import { createLazyChooser } from "../choosers.ts";
import type { DesktopLink } from "../desktop-link.ts";
import type { CallHandler, ProxyOptions, ProxyUi } from "../types.ts";
import { addChatView } from "../view/add-chat-view.ts";
import { createCommandAdvice } from "./command-advice.ts";

/** The timeout for closing sessions and windows, after every publish has been saved. */
const CLEANUP_TIMEOUT_MS = SECOND / 2;
/** This module runs from dist/chunks/. */
const CLI_PATH = join(import.meta.dirname, "..", "cli.js");

/** The call handler for one person at their own computer. Closing it also closes its resolver and window. */
export function openStdioHandler(options: ProxyOptions, { loadDesktop, chatView }: ProxyUi): CallHandler {
  const resolver = openResolver(options);
  let desktopLink: Promise<DesktopLink> | undefined;
  const getDesktopLink = (): Promise<DesktopLink> => {
    desktopLink ??= loadDesktop(resolver, options);
    return desktopLink;
  };
  const tools = createTools(resolver, {
    ...createCommandAdvice(options, existsSync(CLI_PATH) ? CLI_PATH : undefined),
    openWindow: async () => (await getDesktopLink()).openWindow(),
  });
  const choosers = options.prompt !== "host" && {
    appChooser: createLazyChooser(async () => (await getDesktopLink()).appChooser()),
    browserChooser: createLazyChooser(async () => (await getDesktopLink()).browserChooser()),
  };
  const canAskInHost = options.prompt !== "desktop";
  const baseHandler = createCallHandler({ tools, isFormEnabled: canAskInHost, ...choosers });
  // One process serves the client, so the view's tokens stay in memory, where an agent's file tools cannot read them.
  const handler = canAskInHost
    ? addChatView(baseHandler, { chatView, resolver, tools, store: createMemoryStore(), ...choosers })
    : baseHandler;

  async function closeResources(): Promise<void> {
    await resolver.close();
    await (await desktopLink)?.close();
  }

  return {
    ...handler,
    async close() {
      await handler.close();
      await Promise.race([closeResources(), sleep(CLEANUP_TIMEOUT_MS)]);
    },
  };
}
