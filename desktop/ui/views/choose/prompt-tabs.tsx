import type { Prompt } from "../../../../resolver/selection/prompt.ts";
import { isInProgress } from "../../../api/is-in-progress.ts";
import type { PromptStatus, QueuedPrompt } from "../../../api/types.ts";
import { countDeliveries } from "../../components/count-deliveries.ts";
import type { Messages } from "../../i18n/en.ts";
import { type Locale, useLocale } from "../../i18n/locale.ts";
import { activePromptId } from "../../state/app-state.ts";
import { elideCommonPrefixes } from "./elide-common-prefixes.ts";

/** Rendered for a single prompt too, so that a second one does not shift the layout. */
export function PromptTabs({ prompts }: { prompts: QueuedPrompt[] }) {
  const locale = useLocale();
  const descriptions = prompts.map(({ prompt }) => describePrompt(locale, prompt));
  const labels = elideCommonPrefixes(descriptions);
  return (
    <ul class="prompt-tabs" aria-label={locale.t.choose.queue}>
      {prompts.map(({ prompt: { id, purpose }, sequenceNumber, status }, index) => (
        <li key={id}>
          <button
            type="button"
            title={descriptions[index]}
            aria-current={id === activePromptId.value}
            onClick={() => (activePromptId.value = id)}
          >
            <strong>
              {sequenceNumber} · {getStatusLabel(locale.t, status)}
              {purpose === "search" && ` · ${locale.t.tabs.search}`}
            </strong>{" "}
            <span>{labels[index]}</span>
          </button>
        </li>
      ))}
    </ul>
  );
}

function describePrompt({ formatAmount, formatDate, formatScope }: Locale, { wish, query }: Prompt): string {
  const { statement, niceToHave, hiddenLimit, currency, buyBy } = wish ?? {};
  const limit = hiddenLimit && formatAmount(hiddenLimit, currency);
  return [statement, niceToHave, limit, buyBy && formatDate(buyBy), formatScope(query)].filter(Boolean).join(" · ");
}

function getStatusLabel(t: Messages, status: PromptStatus): string {
  if (status.kind === "pending" || isInProgress(status)) return t.status.sending.name;
  if (status.kind === "failed") return t.status.not_sent.name;
  if (status.kind !== "delivery") return t.tabs[status.kind];
  const { sentCount, holderCount } = countDeliveries(status);
  const intent = status.deliveries[0]?.intent;
  if (holderCount > 1 || !intent) return `${t.tabs.sent} ${sentCount}/${holderCount}`;
  return intent.intentCode ? t.tabs.sent : t.status[intent.status].name;
}
