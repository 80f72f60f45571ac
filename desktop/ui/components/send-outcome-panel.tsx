import type { ComponentChildren } from "preact";
import { isInProgress } from "../../api/is-in-progress.ts";
import type { Delivery, SendOutcome } from "../../api/types.ts";
import { useLocale } from "../i18n/locale.ts";
import { countDeliveries } from "./count-deliveries.ts";
import { DeliveryPanel } from "./delivery-panel.tsx";
import { IntentRow } from "./intent-row.tsx";
import { StatusPanel } from "./status-panel.tsx";

interface SendOutcomePanelProps {
  outcome: SendOutcome;
  onRetried?(delivery: Delivery): void;
  /** Additional buttons. */
  children: ComponentChildren;
}

/** The outcome of a send. With several holders, each has a row that does not wait for the others. */
export function SendOutcomePanel({ outcome, onRetried, children }: SendOutcomePanelProps) {
  const { t } = useLocale();
  const { deliveries, pendingHosts = [], unsentHosts = [] } = outcome;
  const { sentCount, holderCount } = countDeliveries(outcome);
  if (deliveries[0] && holderCount === 1) {
    return (
      <DeliveryPanel delivery={deliveries[0]} onRetried={onRetried}>
        {children}
      </DeliveryPanel>
    );
  }

  function renderRow(host: string) {
    const delivery = deliveries.find(({ intent }) => intent.host === host);
    if (delivery) {
      return <IntentRow key={host} snapshot={delivery.intent} isRepeat={delivery.isRepeat} onRetried={onRetried} />;
    }
    const { name, text } = pendingHosts.includes(host) ? t.status.sending : t.status.not_sent;
    return (
      <li key={host} class="intent-row stack gap-small">
        <div class="card-header">
          <p class="host">{host}</p>
          <p class="status-badge">{name}</p>
        </div>
        <p class="status-text">{text}</p>
      </li>
    );
  }

  const hosts = [...deliveries.map(({ intent }) => intent.host), ...pendingHosts, ...unsentHosts];
  const isSending = isInProgress({ kind: "delivery", ...outcome });
  return (
    <div class="stack send-outcome">
      <StatusPanel
        icon={isSending ? "spinner" : sentCount === holderCount ? "success" : "unknown"}
        title={isSending ? t.outcome.sendingToCount(holderCount) : t.outcome.sentToCount(sentCount, holderCount)}
      />
      <ul class="list">{hosts.sort((a, b) => a.localeCompare(b)).map(renderRow)}</ul>
      <div class="button-group">{children}</div>
    </div>
  );
}
