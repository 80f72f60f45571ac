import type { ComponentChildren } from "preact";
import type { Query } from "../../../discovery/registry/query.ts";
import type { AmbiguousNumber } from "../../../resolver/selection/prompt.ts";
import type { Wish } from "../../../resolver/wish/wish.ts";
import { useLocale } from "../i18n/locale.ts";
import { DefinitionList } from "./definition-list.tsx";

interface WishProps {
  wish: Wish;
  ambiguousNumbers?: AmbiguousNumber[];
}

/** The complete wish as it will be sent. */
export function WishSummary({ wish, query, ambiguousNumbers }: WishProps & { query: Query }) {
  const { t, formatScope, formatLanguage } = useLocale();
  return (
    <section class="wish stack gap-small" aria-label={t.wish.title}>
      <div class="row space-between muted">
        <p>{t.wish.title}</p>
        <p>{formatScope(query)}</p>
      </div>
      <p class="statement">{markNumbers(wish, "statement", ambiguousNumbers)}</p>
      <WishDetails wish={wish} ambiguousNumbers={ambiguousNumbers} />
      {wish.language && <p class="muted">{t.wish.languageNote(formatLanguage(wish.language))}</p>}
    </section>
  );
}

export function WishDetails({ wish, ambiguousNumbers }: WishProps) {
  const { t, formatAmount, formatDate } = useLocale();
  const { niceToHave, hiddenLimit, currency, buyBy } = wish;
  return (
    <DefinitionList
      entries={[
        [t.wish.niceToHave, niceToHave && markNumbers(wish, "niceToHave", ambiguousNumbers)],
        [t.wish.hiddenLimit, hiddenLimit !== undefined && formatAmount(hiddenLimit, currency)],
        [t.wish.buyBy, buyBy && formatDate(buyBy)],
      ]}
    />
  );
}

function markNumbers(wish: Wish, field: AmbiguousNumber["field"], numbers: AmbiguousNumber[] = []): ComponentChildren {
  const text = wish[field] ?? "";
  const ranges = numbers.filter((number) => number.field === field).sort((a, b) => a.start - b.start);
  const nodes: ComponentChildren[] = [];
  let offset = 0;
  for (const { start, end } of ranges) {
    if (end <= offset) continue;
    nodes.push(text.slice(offset, start), <mark>{text.slice(Math.max(offset, start), end)}</mark>);
    offset = end;
  }
  return [...nodes, text.slice(offset)];
}
