import type { ComponentChildren } from "preact";
import type { QueuedPrompt } from "../../../api/types.ts";
import { callAction } from "../../call-action.ts";
import { formatSendingLabel } from "../../chooser/format-submit-label.ts";
import { SendOutcomePanel } from "../../components/send-outcome-panel.tsx";
import { StatusPanel } from "../../components/status-panel.tsx";
import { useLocale } from "../../i18n/locale.ts";
import { isDisconnected, openPrompts } from "../../state/app-state.ts";

export function PromptOutcome({ prompt, status, isRemembered, isLocal }: QueuedPrompt) {
  const { t } = useLocale();
  const isConnected = !isDisconnected.value;
  const isPreferenceSaved = isRemembered && (status.kind === "delivery" || status.kind === "selected");
  return (
    <>
      <OutcomePanel status={status} isLocal={isLocal}>
        {isConnected && (
          <button type="button" onClick={() => callAction("dismissPrompt", { id: prompt.id })}>
            {openPrompts.value.length > 0 ? t.choose.next : t.done}
          </button>
        )}
      </OutcomePanel>
      {isConnected && isPreferenceSaved && (
        <p class="muted text-center">
          <a href="#settings">{t.outcome.remembered}</a>
        </p>
      )}
    </>
  );
}

function OutcomePanel({
  status,
  isLocal,
  children,
}: Pick<QueuedPrompt, "status" | "isLocal"> & { children: ComponentChildren }) {
  const { t } = useLocale();
  const { outcome } = t;
  const nothingSent = isLocal ? outcome.nothingSentLocally : outcome.nothingSent;
  const buttons = <div class="row">{children}</div>;
  switch (status.kind) {
    case "open":
      return null;
    case "delivery":
      return <SendOutcomePanel outcome={status}>{children}</SendOutcomePanel>;
    case "pending":
      return <StatusPanel icon="spinner" title={formatSendingLabel(t, status.hosts)} />;
    case "selected":
      return (
        <StatusPanel icon="success" title={outcome.selected(status.hosts.join(", "))} text={outcome.selectedText}>
          {buttons}
        </StatusPanel>
      );
    case "failed":
      return (
        <StatusPanel icon="error" title={outcome.notSent} text={nothingSent}>
          <p lang="en">{status.error.message}</p>
          {buttons}
        </StatusPanel>
      );
    default:
      return (
        <StatusPanel icon="stopped" title={outcome[status.kind]} text={nothingSent}>
          {buttons}
        </StatusPanel>
      );
  }
}
