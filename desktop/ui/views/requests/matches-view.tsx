import { useLocale } from "../../i18n/locale.ts";
import { MatchList } from "./match-list.tsx";
import { RequestsHeader } from "./requests-header.tsx";

export function MatchesView() {
  return (
    <div class="stack">
      <RequestsHeader />
      <p class="muted">{useLocale().t.matches.pollingNote}</p>
      <MatchList />
    </div>
  );
}
