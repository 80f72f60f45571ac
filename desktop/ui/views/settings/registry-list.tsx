import type { RegistryStatus } from "../../../../discovery/registry/result.ts";
import type { RegistrySettings } from "../../../api/actions.ts";
import { callAction } from "../../call-action.ts";
import { ErrorDetails, ErrorNotice } from "../../components/error-notice.tsx";
import { useLocale } from "../../i18n/locale.ts";
import { useTask } from "../../state/use-task.ts";
import { RegistryEditor } from "./registry-editor.tsx";

export function RegistryList(props: RegistrySettings & { onChange(): Promise<void> }) {
  const { t } = useLocale();
  const { statuses, saved, isOverridden, onChange } = props;
  const task = useTask();
  const refreshRegistries = () => task.run(() => callAction("refreshRegistries").finally(onChange));
  return (
    <>
      <ul class="list" aria-live="polite">
        {statuses.map((status) => (
          <RegistryItem key={status.url} {...status} />
        ))}
      </ul>
      <ErrorNotice error={task.error} />
      <div class="row">
        <button type="button" aria-disabled={task.isRunning} onClick={refreshRegistries}>
          {task.isRunning ? t.loading : t.settings.refresh}
        </button>
      </div>
      {isOverridden ? (
        <p class="muted">{t.settings.overridden}</p>
      ) : (
        <RegistryEditor saved={saved} onChange={onChange} />
      )}
    </>
  );
}

function RegistryItem({ url, pinned, copy, problem }: RegistryStatus) {
  const { t, formatRelativeTime } = useLocale();
  return (
    <li class="list-item">
      <div>
        <h3>{url}</h3>
        <p class="muted">
          {copy?.fetchedAt ? t.settings.loaded(formatRelativeTime(copy.fetchedAt)) : t.settings.notLoaded} ·{" "}
          {pinned ? t.settings.pinned : t.settings.unpinned}
        </p>
        {copy?.cosigners?.map(({ name, cosignedAt }, index) => (
          <p key={index} class="muted">
            {t.settings.cosignedBy} <bdi>{name}</bdi> · {formatRelativeTime(cosignedAt)}
          </p>
        ))}
        {problem && (
          <>
            <p class="warning">{t.settings.unreadable}</p>
            <ErrorDetails error={{ message: problem }} />
          </>
        )}
      </div>
    </li>
  );
}
