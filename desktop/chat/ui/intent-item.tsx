import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useEffect } from "preact/hooks";
import { ErrorDetails } from "../../ui/components/error-notice.tsx";
import { ConsentLink, describeStatus, IntentWarnings } from "../../ui/components/intent-status.tsx";
import { useLocale } from "../../ui/i18n/locale.ts";
import { useTask } from "../../ui/state/use-task.ts";
import type { ChatIntent } from "../types.ts";
import { runCommand, runQuery } from "./call-proxy.ts";
import { ConfirmedAction } from "./confirmed-action.tsx";

interface IntentItemProps {
  snapshot: ChatIntent;
  /** If present, an open intent can be withdrawn. */
  onWithdrawn?(): Promise<void>;
  /** The heading. */
  children: ComponentChildren;
}

/** A wish at one holder. Its status is requested if it is old, and when the person returns from a consent page. */
export function IntentItem({ snapshot, onWithdrawn, children }: IntentItemProps) {
  const { t } = useLocale();
  const refreshTask = useTask();
  const lastRefresh = useSignal<{ previousStatus: string; intent?: ChatIntent }>();
  const intent = (lastRefresh.value?.previousStatus === snapshot.status && lastRefresh.value.intent) || snapshot;
  const { intentCode = "", error } = intent;
  const refresh = () =>
    refreshTask.run(async () => {
      lastRefresh.value = { previousStatus: snapshot.status, intent: await runQuery("refreshIntent", { intentCode }) };
    });

  useEffect(() => {
    if (!intentCode) return;
    if (!intent.isFresh) refresh();
    const refreshIfVisible = () => document.hidden || refresh();
    document.addEventListener("visibilitychange", refreshIfVisible);
    return () => document.removeEventListener("visibilitychange", refreshIfVisible);
  }, [intentCode, snapshot.status]);

  const openFreshness = refreshTask.isRunning ? "checking" : refreshTask.error ? "stale" : "current";
  const freshness = intentCode ? openFreshness : "current";
  return (
    <li class="intent-item stack gap-small">
      {children}
      <p class="status-text">{describeStatus(t, { intent, freshness, refresh, isDeleted: false })}</p>
      {error && <ErrorDetails error={error} />}
      <IntentWarnings intent={intent} />
      {intentCode && (
        <div class="row">
          <ConsentLink intent={intent} />
          <button type="button" aria-disabled={refreshTask.isRunning} onClick={refresh}>
            {t.requests.checkAgain}
          </button>
          {onWithdrawn && (
            <ConfirmedAction
              label={t.requests.withdraw}
              warning={t.requests.withdrawWarning}
              confirmLabel={t.requests.withdrawConfirm}
              execute={() => runCommand("withdrawIntent", { intentCode }).then(onWithdrawn)}
            />
          )}
        </div>
      )}
    </li>
  );
}
