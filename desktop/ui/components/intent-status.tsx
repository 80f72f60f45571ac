import type { IntentView } from "../../api/types.ts";
import type { Messages } from "../i18n/en.ts";
import { useLocale } from "../i18n/locale.ts";
import type { CurrentIntent } from "../state/use-current-intent.ts";
import { translateError } from "./error-notice.tsx";
import { ExternalLink } from "./external-link.tsx";

/** The sentence for an intent's status. A status that the holder has not confirmed is labeled as the last known. */
export function describeStatus(t: Messages, { intent: { status, error }, freshness }: CurrentIntent): string {
  if (freshness === "current") {
    return (status === "not_sent" && error && translateError(t, error)) || t.status[status].text;
  }
  const explanation = freshness === "checking" ? t.requests.checkingText : t.requests.staleText;
  return `${explanation} ${t.requests.lastKnownStatus(t.status[status].name)}`;
}

export function ConsentLink({ intent: { status, consentLink } }: { intent: IntentView }) {
  const { t } = useLocale();
  if (status !== "awaiting_consent" || !consentLink) return null;
  return (
    <ExternalLink class="button primary" href={consentLink.href}>
      {t.requests.consent(consentLink.host)}
    </ExternalLink>
  );
}

/** Reports a missing consent page, and the fields of the wish that the holder did not receive. */
export function IntentWarnings({ intent: { status, consentLink, leftOut } }: { intent: IntentView }) {
  const { t } = useLocale();
  const labels = new Map<string, unknown>(Object.entries(t.wish));
  return (
    <>
      {status === "awaiting_consent" && !consentLink && (
        <div class="notice tone-warning">{t.requests.noConsentPage}</div>
      )}
      {leftOut.length > 0 && (
        <p class="muted">
          {t.requests.leftOut}: {leftOut.map((field) => labels.get(field) ?? field).join(", ")}
        </p>
      )}
    </>
  );
}
