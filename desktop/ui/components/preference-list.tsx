import type { Query } from "../../../discovery/registry/query.ts";
import type { Preference } from "../../../resolver/selection/preference.ts";
import { OperatorClaim } from "../chooser/holder-option.tsx";
import { useLocale } from "../i18n/locale.ts";
import { useTask } from "../state/use-task.ts";
import { ErrorNotice } from "./error-notice.tsx";

interface PreferenceListProps {
  preferences: Preference[];
  onDelete(scope: Pick<Query, "country" | "category">): Promise<void>;
}

/** The remembered choices, each with all of its holders. */
export function PreferenceList({ preferences, onDelete }: PreferenceListProps) {
  const { t, formatScope } = useLocale();
  const task = useTask();
  const deletePreference = ({ country, category }: Preference) => task.run(() => onDelete({ country, category }));
  return (
    <>
      <ul class="list" aria-live="polite">
        {preferences.map((preference) => (
          <li key={`${preference.country} ${preference.category}`} class="list-item">
            <div>
              <p class="muted">{formatScope(preference)}</p>
              {[preference, ...(preference.additionalHolders ?? [])].map(({ url, host, operator }) => (
                <div key={url}>
                  <p class="host">{host}</p>
                  <OperatorClaim name={operator} />
                </div>
              ))}
            </div>
            <button type="button" onClick={() => deletePreference(preference)}>
              {t.settings.undo}
              <span class="visually-hidden"> {formatScope(preference)}</span>
            </button>
          </li>
        ))}
        {preferences.length === 0 && <li class="list-item muted">{t.settings.noneRemembered}</li>}
      </ul>
      <ErrorNotice error={task.error} />
    </>
  );
}
