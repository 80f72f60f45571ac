import type { PromptOption } from "../../../resolver/selection/prompt.ts";
import { useLocale } from "../i18n/locale.ts";

/** Names the selected holders when the submit button only counts them. */
export function SelectionSummary({ options, maxCount }: { options: PromptOption[]; maxCount: number }) {
  const { t, formatHosts } = useLocale();
  if (options.length < 2) return null;
  return (
    <p class="muted selection-summary" role="status">
      {t.choose.selectedCount(options.length, maxCount)}: {formatHosts(options)}
    </p>
  );
}
