import { useSignal } from "@preact/signals";
import type { Delivery, DisplayStatus, IntentView } from "../../api/types.ts";
import { callAction } from "../call-action.ts";
import { useLocale } from "../i18n/locale.ts";
import { isDisconnected } from "../state/app-state.ts";
import { useCurrentIntent } from "../state/use-current-intent.ts";
import { useTask } from "../state/use-task.ts";
import { ConfirmDialog } from "./confirm-dialog.tsx";
import { ErrorDetails, ErrorNotice } from "./error-notice.tsx";
import { ConsentLink, describeStatus, IntentWarnings } from "./intent-status.tsx";
import { TaskButton } from "./task-button.tsx";

const TONE_CLASSES: Partial<Record<DisplayStatus, string>> = {
  active: "tone-success",
  awaiting_consent: "tone-warning",
  awaiting_email_confirmation: "tone-warning",
  unknown: "tone-warning",
  not_found: "tone-warning",
  not_sent: "tone-error",
  rejected: "tone-error",
};

interface IntentRowProps {
  snapshot: IntentView;
  isRepeat?: boolean;
  onRetried?(delivery: Delivery): unknown;
  /** Without it, the row offers no withdrawal. */
  onWithdrawn?(): unknown;
}

/** The state of a wish at one holder, with the actions that apply to that holder alone. */
export function IntentRow({ snapshot, isRepeat, onRetried, onWithdrawn }: IntentRowProps) {
  const { t } = useLocale();
  const [retryTask, withdrawalTask] = [useTask(), useTask()];
  const isDialogOpen = useSignal(false);
  const latestIntent = useCurrentIntent(snapshot);
  const sendingIntent = { ...snapshot, status: "sending" as const, error: undefined };
  const current = retryTask.isRunning ? { ...latestIntent, intent: sendingIntent } : latestIntent;
  const { intent, freshness } = current;
  const { id, host, status, intentCode, error } = intent;
  const isCurrent = freshness === "current";
  const isConnected = !isDisconnected.value;

  const retrySend = () => retryTask.run(() => callAction("retryIntent", { id }).then(onRetried));
  const withdrawIntent = (intentCode: string) =>
    withdrawalTask.run(() => callAction("withdrawIntent", { intentCode }).then(onWithdrawn));

  return (
    <li class="intent-row stack gap-small">
      <div class="card-header">
        <p class="host">{host}</p>
        <p class={`status-badge ${(isCurrent && TONE_CLASSES[status]) || ""}`} role="status">
          {isCurrent ? t.status[status].name : t.requests[freshness]}
        </p>
      </div>
      <p class="status-text">
        {isRepeat && !error && `${t.outcome.repeated(host)}. `}
        {describeStatus(t, current)}
      </p>
      {error && <ErrorDetails error={error} />}
      <IntentWarnings intent={intent} />
      <div class="row">
        <ConsentLink intent={intent} />
        {isConnected && error && (
          <button type="button" onClick={retrySend}>
            {t.retry}
          </button>
        )}
        {isConnected && freshness === "stale" && (
          <button type="button" onClick={current.refresh}>
            {t.requests.checkAgain}
          </button>
        )}
        {onWithdrawn && intentCode && (
          <TaskButton task={withdrawalTask} onClick={() => (isDialogOpen.value = true)}>
            {t.requests.withdraw}
          </TaskButton>
        )}
      </div>
      {isDialogOpen.value && intentCode && (
        <ConfirmDialog
          warning={`${host}: ${t.requests.withdrawWarning}`}
          actions={[{ label: t.requests.withdrawConfirm, onSelect: () => withdrawIntent(intentCode) }]}
          onClose={() => (isDialogOpen.value = false)}
        />
      )}
      <ErrorNotice error={retryTask.error ?? withdrawalTask.error} />
    </li>
  );
}
