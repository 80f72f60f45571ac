import type { ProxyUi } from "../../resolver/proxy/types.ts";

/** Each part is imported on first use, so none adds to the proxy's start. */
export const proxyUi: ProxyUi = {
  loadDesktop: async (resolver, flags) =>
    (await import("../../desktop/server/link/desktop-link.ts")).createDesktopLink(resolver, flags),
  chatView: {
    loadHtml: async () => (await import("../../desktop/chat/generated/html.ts")).html,
    loadActions: async (dependencies) =>
      (await import("../../desktop/chat/chat-actions.ts")).createChatActions(dependencies),
  },
};
