import { isInProgress } from "../api/is-in-progress.ts";
import { CountBadge } from "./components/count-badge.tsx";
import { StatusPanel } from "./components/status-panel.tsx";
import { useLocale } from "./i18n/locale.ts";
import { activePrompt, activeView, isDisconnected, openPrompts, unreadCount, windowState } from "./state/app-state.ts";
import { sendState } from "./views/browse/browse-state.ts";
import { BrowseView } from "./views/browse/browse-view.tsx";
import { ChooseView } from "./views/choose/choose-view.tsx";
import { MatchesView } from "./views/requests/matches-view.tsx";
import { RequestsView } from "./views/requests/requests-view.tsx";
import { SettingsView } from "./views/settings/settings-view.tsx";

const VIEWS = {
  choose: ChooseView,
  requests: RequestsView,
  matches: MatchesView,
  browse: BrowseView,
  settings: SettingsView,
};
const NAVIGATION_NAMES = ["choose", "requests", "browse", "settings"] as const;

export function App() {
  const View = VIEWS[activeView.value];
  const status = activeView.value === "choose" ? activePrompt.value?.status : undefined;
  // A final outcome remains after the server has stopped, because it contains the consent link.
  const hasFinalOutcome = status !== undefined && status.kind !== "open" && !isInProgress(status);
  return (
    <>
      <header>
        <span class="wordmark">isto</span>
        {!isDisconnected.value && <Navigation />}
      </header>
      <main>{isDisconnected.value && !hasFinalOutcome ? <DisconnectedPanel /> : <View />}</main>
    </>
  );
}

function Navigation() {
  const { t } = useLocale();
  const badgeCounts = { choose: openPrompts.value.length, requests: unreadCount.value, browse: 0, settings: 0 };
  const activeName = activeView.value === "matches" ? "requests" : activeView.value;
  return (
    <nav aria-label={t.nav.label}>
      {NAVIGATION_NAMES.map((name) => (
        <a key={name} href={`#${name}`} aria-current={name === activeName ? "page" : undefined}>
          {t.nav[name]}
          <CountBadge count={badgeCounts[name]} />
        </a>
      ))}
    </nav>
  );
}

function DisconnectedPanel() {
  const { closed } = useLocale().t;
  const { isRunning, error } = sendState.value;
  // `fetch` rejects with a TypeError when the server stops before it has answered.
  const hasUnfinishedSend =
    isRunning || error instanceof TypeError || windowState.value?.prompts.some(({ status }) => isInProgress(status));
  const text = hasUnfinishedSend ? closed.sendingText : openPrompts.value.length > 0 ? closed.promptText : closed.text;
  return <StatusPanel icon="stopped" title={closed.title} text={text} />;
}
