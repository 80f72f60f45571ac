import type { SavedMatchView } from "../../../api/types.ts";
import { DefinitionList } from "../../components/definition-list.tsx";
import { ExternalLink } from "../../components/external-link.tsx";
import { useLocale } from "../../i18n/locale.ts";

interface MatchItemProps {
  match: SavedMatchView;
  isNew: boolean;
  /** Set inside the card of the match's wish. */
  isNested: boolean;
}

export function MatchItem({ match, isNew, isNested }: MatchItemProps) {
  const { t, formatAmount, formatRelativeTime } = useLocale();
  const { title, price, currency, location, link, extraFields, host, statement, matchedAt } = match;
  const Heading = isNested ? "h3" : "h2";
  return (
    <li class="match">
      <Heading>
        {isNew && <span class="status-badge tone-success">{t.matches.new}</span>} <bdi>{title ?? t.requests.offer}</bdi>
      </Heading>
      <p>{[price !== undefined && formatAmount(price, currency), location].filter(Boolean).join(" · ")}</p>
      <DefinitionList entries={extraFields} />
      <p class="muted">
        {t.matches.source(host)} · {formatRelativeTime(matchedAt)}
      </p>
      {!isNested && (
        <p class="muted truncated">
          {t.matches.wishLabel}: {statement}
        </p>
      )}
      {link && <ExternalLink href={link.href}>{link.host === host ? t.matches.open : link.host}</ExternalLink>}
    </li>
  );
}
