import { effect, signal } from "@preact/signals";
import { hostContext, sendNotification, sendRequest } from "./host-connection.ts";

/** The link that the host declined to open, so that the person can copy it. */
export const declinedUrl = signal<string | undefined>(undefined);

/** Lets the window's components work unchanged in a host's frame. */
export function adaptToSandbox(): void {
  addEventListener("click", handleClick);
  adaptMediaQueries();
  new ResizeObserver(() => {
    const height = Math.ceil(document.body.getBoundingClientRect().height);
    sendNotification("ui/notifications/size-changed", { height });
  }).observe(document.body);
}

/** Without `allow-popups` and `allow-forms`, which hosts need not grant, a link or a submit button does nothing. */
function handleClick(event: MouseEvent): void {
  const control = (event.target as Element).closest("a[href], button[type=submit]");
  if (!control) return;
  event.preventDefault();
  if (control instanceof HTMLAnchorElement) {
    declinedUrl.value = undefined;
    sendRequest("ui/open-link", { url: control.href }).catch(() => (declinedUrl.value = control.href));
  } else {
    control.closest("form")?.dispatchEvent(new Event("submit", { cancelable: true }));
  }
}

function adaptMediaQueries(): void {
  const rules = [...(document.querySelector("style")?.sheet?.cssRules ?? [])];
  const mediaLists = rules.flatMap((rule) => (rule instanceof CSSMediaRule ? [rule.media] : []));
  // The frame's height follows the content's, so a layout that depended on it would change as the person selects.
  for (const media of mediaLists) media.mediaText = media.mediaText.replace(/ and \(max-height:.*?\)/, "");
  // The host's theme may differ from the system's.
  const darkThemeLists = mediaLists.filter(({ mediaText }) => mediaText === "(prefers-color-scheme: dark)");
  effect(() => {
    const { theme } = hostContext.value;
    if (!theme) return;
    document.documentElement.style.colorScheme = theme;
    for (const media of darkThemeLists) media.mediaText = theme === "dark" ? "all" : "not all";
  });
}
