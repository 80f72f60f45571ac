import type { ComponentChildren } from "preact";
import type { Delivery, IntentView } from "../../api/types.ts";
import { callAction } from "../call-action.ts";
import type { Messages } from "../i18n/en.ts";
import { useLocale } from "../i18n/locale.ts";
import { isDisconnected } from "../state/app-state.ts";
import { useCurrentIntent } from "../state/use-current-intent.ts";
import { useTask } from "../state/use-task.ts";
import { ErrorDetails, ErrorNotice } from "./error-notice.tsx";
import { ConsentLink, describeStatus, IntentWarnings } from "./intent-status.tsx";
import { StatusPanel, type StatusPanelProps } from "./status-panel.tsx";

interface DeliveryPanelProps {
  delivery: Delivery;
  onRetried?(delivery: Delivery): void;
  /** Additional buttons. */
  children: ComponentChildren;
}

/** The outcome of a send, with its current status. */
export function DeliveryPanel({ delivery, onRetried, children }: DeliveryPanelProps) {
  const { t } = useLocale();
  const retryTask = useTask();
  const current = useCurrentIntent(delivery.intent);
  const { intent } = current;
  const isRepeat = delivery.isRepeat && !intent.error;

  if (retryTask.isRunning || intent.status === "sending") {
    return <StatusPanel icon="spinner" title={t.outcome.sending(intent.host)} />;
  }
  const retrySend = () => callAction("retryIntent", { id: intent.id }).then(onRetried);
  const isConnected = !isDisconnected.value;
  const { icon, title } = getHeading(t, intent);
  return (
    <StatusPanel
      icon={icon}
      title={isRepeat ? t.outcome.repeated(intent.host) : title}
      text={current.isDeleted ? t.outcome.deleted : describeStatus(t, current)}
    >
      {isRepeat && <p>{t.outcome.repeatedText}</p>}
      <IntentWarnings intent={intent} />
      <div class="row">
        <ConsentLink intent={intent} />
        {isConnected && intent.status === "active" && (
          <a class="button primary" href="#requests">
            {t.nav.requests}
          </a>
        )}
        {isConnected && current.freshness === "stale" && (
          <button type="button" onClick={current.refresh}>
            {t.requests.checkAgain}
          </button>
        )}
        {isConnected && intent.error && !current.isDeleted && (
          <button type="button" class="primary" onClick={() => retryTask.run(retrySend)}>
            {t.retry}
          </button>
        )}
        {children}
      </div>
      <ErrorNotice error={retryTask.error} />
      {intent.error && <ErrorDetails error={intent.error} />}
    </StatusPanel>
  );
}

function getHeading({ outcome }: Messages, { status, host }: IntentView): Pick<StatusPanelProps, "icon" | "title"> {
  if (status === "not_sent") return { icon: "error", title: outcome.notSent };
  if (status === "rejected") return { icon: "error", title: outcome.rejected(host) };
  if (status === "unknown") return { icon: "unknown", title: outcome.unknown(host) };
  return { icon: status === "not_found" ? "unknown" : "success", title: outcome.sent(host) };
}
