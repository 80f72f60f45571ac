import { useSignal } from "@preact/signals";
import { SECOND } from "../../../../schemas/rules/limits.ts";
import { callAction } from "../../call-action.ts";
import { AsyncFallback } from "../../components/async-fallback.tsx";
import { Pagination } from "../../components/pagination.tsx";
import { StatusPanel } from "../../components/status-panel.tsx";
import { useLocale } from "../../i18n/locale.ts";
import { useAsync } from "../../state/use-async.ts";
import { DeferredWishCard } from "./deferred-wish-card.tsx";
import { RequestsHeader } from "./requests-header.tsx";
import { WishCard } from "./wish-card.tsx";

/** Proxies write records too, and send no notification. */
const POLL_INTERVAL_MS = 2 * SECOND;
const MIN_SEARCHABLE_COUNT = 8;

export function RequestsView() {
  return (
    <div class="stack">
      <RequestsHeader />
      <WishList />
    </div>
  );
}

function WishList() {
  const { t } = useLocale();
  const input = useSignal({ searchText: "", pageIndex: 0 });
  const state = useAsync(() => callAction("listWishes", input.value), { intervalMs: POLL_INTERVAL_MS });
  if (!state.value) return <AsyncFallback state={state} />;
  const { page, totalCount, deferredWishes, invalidRecords } = state.value;
  const { searchText } = input.value;

  async function loadPage(searchText: string, pageIndex: number): Promise<void> {
    input.value = { searchText, pageIndex };
    await state.reload();
    scrollTo(0, 0);
  }

  return (
    <>
      {invalidRecords.map(({ message }) => (
        <div key={message} class="notice tone-warning">
          <p>{t.requests.invalidRecord}</p>
          <p lang="en">{message}</p>
        </div>
      ))}
      {(totalCount >= MIN_SEARCHABLE_COUNT || searchText) && (
        <input
          type="search"
          value={searchText}
          aria-label={t.requests.search(totalCount)}
          placeholder={t.requests.search(totalCount)}
          onInput={({ currentTarget }) => loadPage(currentTarget.value, 0)}
        />
      )}
      {totalCount + deferredWishes.length === 0 && <EmptyState />}
      {searchText && page.items.length === 0 && (
        <p class="muted" role="status">
          {t.requests.noneFound}
        </p>
      )}
      <ul class="stack">
        {!searchText &&
          page.pageIndex === 0 &&
          deferredWishes.map((deferredWish) => (
            <DeferredWishCard key={deferredWish.id} deferredWish={deferredWish} onChange={state.reload} />
          ))}
        {page.items.map((wishView) => (
          <WishCard key={wishView.id} wishView={wishView} onChange={state.reload} />
        ))}
      </ul>
      <Pagination page={page} onSelect={(pageIndex) => loadPage(searchText, pageIndex)} />
    </>
  );
}

function EmptyState() {
  const { t } = useLocale();
  return (
    <StatusPanel isNested icon="inbox" title={t.requests.empty} text={t.requests.emptyText}>
      <div class="row">
        <a class="button primary" href="#browse">
          {t.choose.browse}
        </a>
      </div>
    </StatusPanel>
  );
}
