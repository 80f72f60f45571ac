import { useLocale } from "../i18n/locale.ts";
import type { AsyncState } from "../state/use-async.ts";
import { ErrorDetails } from "./error-notice.tsx";
import { StatusPanel } from "./status-panel.tsx";

/** Shown in place of a value that is loading or has failed to load. */
export function AsyncFallback({ state }: { state?: AsyncState<unknown> }) {
  const { t } = useLocale();
  if (!state?.error) {
    return (
      <div class="delayed">
        <StatusPanel isNested icon="spinner" title={t.loading} />
      </div>
    );
  }
  const content =
    state.error.code === "registry-unavailable"
      ? ({ icon: "offline", title: t.browse.offline, text: t.browse.offlineText } as const)
      : ({ icon: "error", title: t.errors.other } as const);
  return (
    <StatusPanel isNested {...content}>
      <div class="row">
        <button type="button" onClick={state.reload}>
          {t.retry}
        </button>
      </div>
      <ErrorDetails error={state.error} />
    </StatusPanel>
  );
}
