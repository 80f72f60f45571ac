import { useSignal } from "@preact/signals";
import type { DeferredWishView } from "../../../api/types.ts";
import { callAction } from "../../call-action.ts";
import { ConfirmDialog } from "../../components/confirm-dialog.tsx";
import { ErrorNotice } from "../../components/error-notice.tsx";
import { TaskButton } from "../../components/task-button.tsx";
import { WishDetails } from "../../components/wish-summary.tsx";
import { useLocale } from "../../i18n/locale.ts";
import { useTask } from "../../state/use-task.ts";

export function DeferredWishCard({
  deferredWish,
  onChange,
}: {
  deferredWish: DeferredWishView;
  onChange(): Promise<void>;
}) {
  const { t, formatScope, formatRelativeTime } = useLocale();
  const { id, wish, query, createdAt, isReady } = deferredWish;
  const task = useTask();
  const isDialogOpen = useSignal(false);
  const openPrompt = () => task.run(() => callAction("promptForDeferredWish", { id }));
  const deleteWish = () => task.run(() => callAction("deleteDeferredWish", { id }).then(onChange));

  return (
    <li class="card stack gap-small">
      <div class="card-header">
        <h2 class="statement">{wish.statement}</h2>
        <p class={isReady ? "status-badge tone-success" : "status-badge"} role="status">
          {isReady ? t.deferred.ready : t.deferred.waiting}
        </p>
      </div>
      <p class="muted">
        {formatScope(query)} · {formatRelativeTime(createdAt)}
      </p>
      <WishDetails wish={wish} />
      <p class="status-text">{isReady ? t.deferred.readyText : t.deferred.waitingText}</p>
      <div class="row card-actions">
        {isReady && (
          <TaskButton task={task} class="primary" onClick={openPrompt}>
            {t.deferred.choose}
          </TaskButton>
        )}
        <TaskButton task={task} class="text-button" onClick={() => (isDialogOpen.value = true)}>
          {t.requests.delete}
        </TaskButton>
      </div>
      {isDialogOpen.value && (
        <ConfirmDialog
          warning={t.deferred.deleteWarning}
          actions={[{ label: t.requests.deleteConfirm, onSelect: deleteWish }]}
          onClose={() => (isDialogOpen.value = false)}
        />
      )}
      <ErrorNotice error={task.error} />
    </li>
  );
}
