import { render } from "preact";
import { useLayoutEffect, useMemo } from "preact/hooks";
import { createLocale, LocaleContext } from "../../ui/i18n/locale.ts";
import { adaptToSandbox, declinedUrl } from "./adapt-to-sandbox.ts";
import { connectToHost, hostContext, page } from "./host-connection.ts";
import { useChatMessages } from "./messages.ts";
import { OverviewPage } from "./overview-page.tsx";
import { RequestPage } from "./request-page.tsx";

function ChatApp() {
  const hostLocale = hostContext.value.locale ?? "";
  const locale = useMemo(() => createLocale([hostLocale, ...navigator.languages]), [hostLocale]);
  useLayoutEffect(() => void document.documentElement.setAttribute("lang", locale.language), [locale]);
  const currentPage = page.value;
  return (
    <LocaleContext.Provider value={locale}>
      <h1 class="visually-hidden">Isto</h1>
      {currentPage?.type === "overview" && <OverviewPage />}
      {currentPage?.type === "request" && <RequestPage key={JSON.stringify(currentPage)} reference={currentPage} />}
      {declinedUrl.value && <DeclinedLink url={declinedUrl.value} />}
    </LocaleContext.Provider>
  );
}

function DeclinedLink({ url }: { url: string }) {
  return (
    <div class="notice tone-warning" role="alert">
      <p>{useChatMessages().linkDeclined}</p>
      <p class="copyable">{url}</p>
    </div>
  );
}

await connectToHost();
adaptToSandbox();
render(<ChatApp />, document.querySelector("main") as HTMLElement);
