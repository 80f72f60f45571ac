import { useSignal } from "@preact/signals";
import type { HolderFailure } from "../../../api/actions.ts";
import type { WishView } from "../../../api/types.ts";
import { callAction } from "../../call-action.ts";
import { ConfirmDialog } from "../../components/confirm-dialog.tsx";
import { ErrorNotice } from "../../components/error-notice.tsx";
import { IntentRow } from "../../components/intent-row.tsx";
import { TaskButton } from "../../components/task-button.tsx";
import { WishDetails } from "../../components/wish-summary.tsx";
import { useLocale } from "../../i18n/locale.ts";
import { useTask } from "../../state/use-task.ts";
import { discardEdit, EditForm, isEditing, startEditing } from "./edit-form.tsx";
import { HolderFailures } from "./holder-failures.tsx";
import { MatchList } from "./match-list.tsx";

interface WishCardProps {
  wishView: WishView;
  onChange(): Promise<void>;
}

export function WishCard({ wishView, onChange }: WishCardProps) {
  const { t, formatScope, formatRelativeTime } = useLocale();
  const { wish, query, createdAt, intents, hasReplacement } = wishView;
  return (
    <li class="card stack gap-small">
      <div>
        <h2 class="statement">{wish.statement}</h2>
        <p class="muted">
          {formatScope(query)} · {formatRelativeTime(createdAt)}
        </p>
      </div>
      <WishDetails wish={wish} />
      {hasReplacement && <p class="notice tone-warning">{t.requests.hasReplacement}</p>}
      <ul class="intent-rows">
        {intents.map((intent) => (
          <IntentRow key={intent.host} snapshot={intent} onRetried={onChange} onWithdrawn={onChange} />
        ))}
      </ul>
      {isEditing(wishView) ? (
        <EditForm wishView={wishView} />
      ) : (
        <WishControls wishView={wishView} onChange={onChange} />
      )}
    </li>
  );
}

function WishControls({ wishView, onChange }: WishCardProps) {
  const { t, formatHosts } = useLocale();
  const { requests } = t;
  const { id, intents, canEdit, canRenew } = wishView;
  const task = useTask();
  const isMatchListOpen = useSignal(false);
  const isDialogOpen = useSignal(false);
  const deletionFailures = useSignal<HolderFailure[]>([]);
  const openIntents = intents.filter(({ intentCode }) => intentCode);

  const renewWish = () => task.run(() => callAction("renewWish", { id }).finally(onChange));
  const createDeleteAction = (label: string, withdraw: boolean) => ({
    label,
    onSelect: () =>
      task.run(async () => {
        deletionFailures.value = (await callAction("deleteWish", { id, withdraw })).failures;
        discardEdit(wishView);
        await onChange();
      }),
  });
  const dialogProps =
    openIntents.length > 0
      ? {
          warning: requests.deleteOpenQuestion(formatHosts(openIntents)),
          actions: [
            createDeleteAction(requests.withdrawAndDelete, true),
            createDeleteAction(requests.deleteOnly, false),
          ],
        }
      : { warning: requests.deleteWarning, actions: [createDeleteAction(requests.deleteConfirm, false)] };

  return (
    <>
      <div class="row card-actions">
        {canRenew && (
          <TaskButton task={task} class="primary" onClick={renewWish}>
            {requests.renew}
          </TaskButton>
        )}
        {(isMatchListOpen.value || intents.some(({ status }) => status === "active")) && (
          <button
            type="button"
            aria-expanded={isMatchListOpen.value}
            onClick={() => (isMatchListOpen.value = !isMatchListOpen.value)}
          >
            {isMatchListOpen.value ? requests.hideMatches : requests.matches}
          </button>
        )}
        {canEdit && (
          <TaskButton task={task} onClick={() => startEditing(wishView)}>
            {requests.edit}
          </TaskButton>
        )}
        {intents.every(({ status }) => status !== "sending") && (
          <TaskButton task={task} class="text-button" onClick={() => (isDialogOpen.value = true)}>
            {requests.delete}
          </TaskButton>
        )}
      </div>
      {isDialogOpen.value && <ConfirmDialog {...dialogProps} onClose={() => (isDialogOpen.value = false)} />}
      <ErrorNotice error={task.error} />
      <HolderFailures failures={deletionFailures.value} formatText={requests.deletionFailed} />
      {isMatchListOpen.value && <MatchList wishId={id} />}
    </>
  );
}
