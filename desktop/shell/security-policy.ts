import type { Session, WebContents, WebPreferences } from "electron";

/** The page has no Node integration, no preload script and no persistent storage. */
export const webPreferences = {
  sandbox: true,
  contextIsolation: true,
  nodeIntegration: false,
  webviewTag: false,
  // A partition without the "persist:" prefix is in memory, so no wish or secret is cached on disk.
  partition: "isto",
  // Chromium would download its dictionaries.
  spellcheck: false,
} satisfies WebPreferences;

/** Returns the URL for the system's browser, if it is HTTPS or at `sandboxUrl`. Other schemes can start programs. */
export function parseExternalUrl(text: string, sandboxUrl?: string): string | undefined {
  const url = URL.parse(text);
  if (!url || url.username || url.password) return undefined;
  return url.protocol === "https:" || (url.protocol === "http:" && url.origin === sandboxUrl) ? url.href : undefined;
}

export function isRequestAllowed(url: string, pageUrl: string): boolean {
  return URL.parse(url)?.origin === new URL(pageUrl).origin;
}

/** Denies navigation and new windows, and passes allowed links to `openExternal`. */
export function restrictNavigation(page: WebContents, openExternal: (url: string) => void, sandboxUrl?: string): void {
  page.on("will-frame-navigate", (event) => event.preventDefault());
  page.on("will-redirect", (event) => event.preventDefault());
  page.setWindowOpenHandler(({ url }) => {
    const externalUrl = parseExternalUrl(url, sandboxUrl);
    if (externalUrl) openExternal(externalUrl);
    return { action: "deny" };
  });
}

/** Denies every permission, and every request to an origin other than that of `pageUrl`. */
export function restrictSession(session: Session, pageUrl: string): void {
  session.setPermissionCheckHandler(() => false);
  session.setPermissionRequestHandler((_page, _permission, callback) => callback(false));
  session.webRequest.onBeforeRequest(({ url }, callback) => callback({ cancel: !isRequestAllowed(url, pageUrl) }));
}
