import { useSignal } from "@preact/signals";
import { useLayoutEffect, useMemo } from "preact/hooks";
import type { Query } from "../../../../discovery/registry/query.ts";
import { MAX_SELECTION_COUNT } from "../../../../resolver/selection/answer.ts";
import type { PromptRow } from "../../../../resolver/selection/prompt.ts";
import { hasRequiredConfirmations } from "../../../../resolver/selection/required-confirmations.ts";
import type { ConfirmationRequest } from "../../../api/actions.ts";
import { callAction } from "../../call-action.ts";
import { ConfirmationControls } from "../../chooser/confirmation-controls.tsx";
import { formatSendingLabel, formatSubmitLabel } from "../../chooser/format-submit-label.ts";
import { HolderList } from "../../chooser/holder-list.tsx";
import { createSelectionState } from "../../chooser/selection-state.ts";
import { SelectionSummary } from "../../chooser/selection-summary.tsx";
import { ErrorNotice } from "../../components/error-notice.tsx";
import { WishSummary } from "../../components/wish-summary.tsx";
import { useLocale } from "../../i18n/locale.ts";
import { toTask } from "../../state/use-task.ts";
import { EMPTY_DRAFT, toWish } from "../../wish-form/draft.ts";
import { WishFields } from "../../wish-form/wish-fields.tsx";
import { draft, lastDeliveries, sendState } from "./browse-state.ts";

/** Lets the person write a wish and send it to some of `rows`, without an agent. */
export function ComposeForm({ query, rows }: { query: Query; rows: PromptRow[] }) {
  const { t } = useLocale();
  const state = useMemo(createSelectionState, []);
  const confirmationRequest = useSignal<ConfirmationRequest>({});
  const sendTask = toTask(sendState);
  const { wish, ambiguousNumbers } = confirmationRequest.value;
  const options = state.selected.value;
  const urls = options.map(({ url }) => url);
  const confirm = state.confirmations.value;
  const canSubmit = urls.length > 0 && hasRequiredConfirmations(confirmationRequest.value, { urls, confirm });

  // A confirmation applies only to the text for which it was requested.
  useLayoutEffect(() => {
    confirmationRequest.value = {};
    state.confirmations.value = [];
  }, [draft.value]);

  async function sendDraft(): Promise<void> {
    const sentDraft = draft.value;
    const holders = options.map(({ url, host, operator }) => ({ url, host, operator }));
    const result = await callAction("sendWish", { query, holders, wish: toWish(sentDraft, query), confirm });
    const isDraftUnchanged = draft.value === sentDraft;
    if ("confirmationRequest" in result) {
      if (isDraftUnchanged) confirmationRequest.value = result.confirmationRequest;
      return;
    }
    const intents = result.deliveries.map(({ intent }) => intent);
    if (intents.length === 1 && intents[0]?.status === "not_sent") throw intents[0].error;
    if (isDraftUnchanged && !intents.some(({ error }) => error)) draft.value = EMPTY_DRAFT;
    lastDeliveries.value = result.deliveries;
  }

  function submitForm(event: Event): void {
    event.preventDefault();
    if (canSubmit) sendTask.run(sendDraft);
  }

  const hosts = options.map(({ host }) => host);
  return (
    <form class="stack" onSubmit={submitForm}>
      <WishFields query={query} draft={draft} />
      {wish && <WishSummary wish={wish} query={query} ambiguousNumbers={ambiguousNumbers} />}
      <HolderList rows={rows} state={state} maxCount={MAX_SELECTION_COUNT} />
      <div class="action-bar">
        <ErrorNotice error={sendTask.error} />
        <ConfirmationControls prompt={confirmationRequest.value} state={state} />
        <SelectionSummary options={options} maxCount={MAX_SELECTION_COUNT} />
        <div class="button-group">
          <button type="submit" class="primary" disabled={!canSubmit} aria-disabled={sendTask.isRunning}>
            {sendTask.isRunning && hosts.length > 0
              ? formatSendingLabel(t, hosts)
              : formatSubmitLabel(t, options, "publish")}
          </button>
        </div>
      </div>
    </form>
  );
}
