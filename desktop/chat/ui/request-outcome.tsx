import { StatusPanel } from "../../ui/components/status-panel.tsx";
import { useLocale } from "../../ui/i18n/locale.ts";
import type { ChatIntent, RequestState } from "../types.ts";
import { IntentItem } from "./intent-item.tsx";
import { useChatMessages } from "./messages.ts";

interface RequestOutcomeProps {
  state: Exclude<RequestState, { kind: "open" }>;
  /** The pending hosts are no longer expected to get a record. */
  hasTimedOut: boolean;
}

export function RequestOutcome({ state, hasTimedOut }: RequestOutcomeProps) {
  const { outcome } = useLocale().t;
  const messages = useChatMessages();
  const getTitle = ({ status, host, isRepeat }: ChatIntent): string => {
    if (status === "not_sent") return messages.notSent(host);
    if (status === "sending" || status === "rejected" || status === "unknown") return outcome[status](host);
    return isRepeat ? outcome.repeated(host) : outcome.sent(host);
  };

  switch (state.kind) {
    case "absent":
      return null;
    case "elsewhere":
      return <StatusPanel isNested icon="inbox" title={messages.elsewhere} />;
    case "search":
      return <StatusPanel isNested icon="success" title={outcome.selected(state.host)} text={outcome.selectedText} />;
    case "failed":
      return (
        <StatusPanel isNested icon="error" title={outcome.notSent} text={outcome.nothingSent}>
          <p lang="en">{state.message}</p>
        </StatusPanel>
      );
    case "publish":
      return (
        <>
          {state.intents[0] && <p class="statement">{state.intents[0].wish.statement}</p>}
          <ul class="list" aria-live="polite">
            {state.intents.map((intent) => (
              <IntentItem key={intent.id} snapshot={intent}>
                <h2>{getTitle(intent)}</h2>
              </IntentItem>
            ))}
            {state.pendingHosts.map((host) => (
              <li key={host} class="intent-item">
                <h2>{hasTimedOut ? messages.noRecord(host) : outcome.sending(host)}</h2>
              </li>
            ))}
          </ul>
        </>
      );
    default:
      return <StatusPanel isNested icon="stopped" title={outcome[state.kind]} text={outcome.nothingSent} />;
  }
}
