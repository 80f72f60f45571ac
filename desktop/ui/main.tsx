import { effect } from "@preact/signals";
import { render } from "preact";
import { App } from "./app.tsx";
import { createLocale, LocaleContext } from "./i18n/locale.ts";
import { activeView, subscribeToServer, unreadCount } from "./state/app-state.ts";

/** The second click of a double click would hit whichever button has replaced the first one's target. */
function ignoreRepeatedClick(event: MouseEvent): void {
  if (event.detail < 2 || !(event.target instanceof Element && event.target.closest("button"))) return;
  event.preventDefault();
  event.stopPropagation();
}

const locale = createLocale(navigator.languages);
document.documentElement.lang = locale.language;
document.addEventListener("click", ignoreRepeatedClick, { capture: true });
effect(() => {
  const prefix = unreadCount.value > 0 ? `(${unreadCount.value}) ` : "";
  document.title = `${prefix}${locale.t.nav[activeView.value]} · Isto`;
});
subscribeToServer();
render(
  <LocaleContext.Provider value={locale}>
    <App />
  </LocaleContext.Provider>,
  document.body,
);
