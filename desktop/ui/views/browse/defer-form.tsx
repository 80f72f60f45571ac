import type { Query } from "../../../../discovery/registry/query.ts";
import { callAction } from "../../call-action.ts";
import { ErrorNotice } from "../../components/error-notice.tsx";
import { useLocale } from "../../i18n/locale.ts";
import { useTask } from "../../state/use-task.ts";
import { EMPTY_DRAFT, toWish } from "../../wish-form/draft.ts";
import { WishFields } from "../../wish-form/wish-fields.tsx";
import { draft } from "./browse-state.ts";

/** Shown when no holder matches `query`. It stores the wish on this computer and sends nothing. */
export function DeferForm({ query }: { query: Query }) {
  const { browse, deferred } = useLocale().t;
  const task = useTask();

  async function deferDraft(): Promise<void> {
    await callAction("deferWish", { query, wish: toWish(draft.value, query) });
    draft.value = EMPTY_DRAFT;
    location.hash = "requests";
  }

  function submitForm(event: Event): void {
    event.preventDefault();
    task.run(deferDraft);
  }

  return (
    <form class="card stack" onSubmit={submitForm}>
      <div role="status">
        <h2>{browse.none}</h2>
        <p class="muted">
          {browse.noneText} {deferred.offer}
        </p>
      </div>
      <WishFields query={query} draft={draft} />
      <ErrorNotice error={task.error} />
      <div class="button-group">
        <button type="submit" class="primary" aria-disabled={task.isRunning}>
          {deferred.keep}
        </button>
      </div>
    </form>
  );
}
