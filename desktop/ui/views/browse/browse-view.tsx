import type { Query } from "../../../../discovery/registry/query.ts";
import type { Delivery } from "../../../api/types.ts";
import { callAction } from "../../call-action.ts";
import { AsyncFallback } from "../../components/async-fallback.tsx";
import { SendOutcomePanel } from "../../components/send-outcome-panel.tsx";
import { StatusPanel } from "../../components/status-panel.tsx";
import { ViewTitle } from "../../components/view-title.tsx";
import { useLocale } from "../../i18n/locale.ts";
import { useAsync } from "../../state/use-async.ts";
import { filters, lastDeliveries } from "./browse-state.ts";
import { ComposeForm } from "./compose-form.tsx";
import { DeferForm } from "./defer-form.tsx";
import { FilterBar } from "./filter-bar.tsx";

export function BrowseView() {
  const { t } = useLocale();
  const deliveries = lastDeliveries.value;
  if (deliveries.length === 0) return <HolderSearch />;
  return (
    <SendOutcomePanel outcome={{ deliveries }} onRetried={replaceDelivery}>
      <button type="button" onClick={() => (lastDeliveries.value = [])}>
        {t.done}
      </button>
    </SendOutcomePanel>
  );
}

function replaceDelivery(delivery: Delivery): void {
  lastDeliveries.value = lastDeliveries.value.map((other) =>
    other.intent.host === delivery.intent.host ? delivery : other,
  );
}

function HolderSearch() {
  const { browse } = useLocale().t;
  const state = useAsync(() => callAction("listFilterValues"));
  const query = filters.value;
  return (
    <div class="stack">
      <div>
        <ViewTitle>{browse.title}</ViewTitle>
        <p class="subtitle">{browse.subtitle}</p>
      </div>
      {state.value ? (
        <>
          <FilterBar values={state.value.values} />
          {query.country && query.category ? (
            <SearchResults key={JSON.stringify(query)} query={query} />
          ) : (
            <StatusPanel isNested icon="search" title={browse.start} text={browse.startText} />
          )}
          {state.value.attribution && (
            <p class="muted text-center">
              {browse.source}: <bdi>{state.value.attribution}</bdi>
            </p>
          )}
        </>
      ) : (
        <AsyncFallback state={state} />
      )}
    </div>
  );
}

/** Remounted for each query, so the holders and the selection of a previous query are never displayed. */
function SearchResults({ query }: { query: Query }) {
  const state = useAsync(() => callAction("findHolders", query));
  if (!state.value) return <AsyncFallback state={state} />;
  return state.value.rows.length > 0 ? <ComposeForm {...state.value} /> : <DeferForm query={state.value.query} />;
}
