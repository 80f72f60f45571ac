import { CountBadge } from "../../components/count-badge.tsx";
import { ViewTitle } from "../../components/view-title.tsx";
import { useLocale } from "../../i18n/locale.ts";
import { activeView, inboxCounts } from "../../state/app-state.ts";

/** The title of the requests view or the matches view, with a link to the other one. */
export function RequestsHeader() {
  const { nav } = useLocale().t;
  const { unreadMatchCount, readyWishCount } = inboxCounts.value;
  const isMatchesView = activeView.value === "matches";
  return (
    <div class="row space-between">
      <ViewTitle>{isMatchesView ? nav.matches : nav.requests}</ViewTitle>
      <a class="button" href={isMatchesView ? "#requests" : "#matches"}>
        {isMatchesView ? nav.requests : nav.matches}
        <CountBadge count={isMatchesView ? readyWishCount : unreadMatchCount} />
      </a>
    </div>
  );
}
