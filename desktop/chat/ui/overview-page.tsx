import { useSignal } from "@preact/signals";
import type { Preference } from "../../../resolver/selection/preference.ts";
import { useClickGuard } from "../../ui/chooser/use-click-guard.ts";
import { ErrorNotice } from "../../ui/components/error-notice.tsx";
import { PreferenceList } from "../../ui/components/preference-list.tsx";
import { WishDetails } from "../../ui/components/wish-summary.tsx";
import { useLocale } from "../../ui/i18n/locale.ts";
import { useAsync } from "../../ui/state/use-async.ts";
import type { ChatWish } from "../types.ts";
import { runCommand, runQuery } from "./call-proxy.ts";
import { ConfirmedAction } from "./confirmed-action.tsx";
import { IntentItem } from "./intent-item.tsx";
import { useChatMessages } from "./messages.ts";
import { PersonalDataSection } from "./personal-data-section.tsx";

/** Each displayed wish can cause a request to its holders. */
const WISHES_PER_PAGE = 5;

interface ChangeProps {
  onChange(): Promise<void>;
}

/** The person's requests and remembered choices. */
export function OverviewPage() {
  const { t } = useLocale();
  const maxWishCount = useSignal(WISHES_PER_PAGE);
  const {
    value: overview,
    error,
    reload,
  } = useAsync(() => runQuery("getOverview", { maxWishCount: maxWishCount.value }));

  function showMoreWishes(): Promise<void> {
    maxWishCount.value += WISHES_PER_PAGE;
    return reload();
  }

  return (
    <div class="stack gap-large chat-page">
      <section class="stack">
        <h2>{t.nav.requests}</h2>
        <ErrorNotice error={error} />
        {error && (
          <button type="button" onClick={reload}>
            {t.retry}
          </button>
        )}
        {!overview && !error && <p class="muted">{t.loading}</p>}
        {overview?.wishes.length === 0 && <p class="muted">{t.requests.empty}</p>}
        {Boolean(overview?.invalidRecordCount) && <p class="notice tone-warning">{t.requests.invalidRecord}</p>}
        {overview?.wishes.map((wish) => (
          <WishItem key={wish.id} chatWish={wish} onChange={reload} />
        ))}
        {overview?.hasMoreWishes && (
          <button type="button" onClick={showMoreWishes}>
            {t.holders.more}
          </button>
        )}
      </section>
      {overview && <PreferenceSection preferences={overview.preferences} onChange={reload} />}
      <PersonalDataSection onErased={reload} />
    </div>
  );
}

function WishItem({
  chatWish: { id, wish, query, createdAt, intents },
  onChange,
}: ChangeProps & { chatWish: ChatWish }) {
  const { formatScope, formatRelativeTime } = useLocale();
  return (
    <article class="stack gap-small">
      <div>
        <h3 class="statement">{wish.statement}</h3>
        <p class="muted">
          {formatScope(query)} · {formatRelativeTime(createdAt)}
        </p>
      </div>
      <WishDetails wish={wish} />
      <ul class="list">
        {intents.map((intent) => (
          <IntentItem key={intent.id} snapshot={intent} onWithdrawn={onChange}>
            <p class="host">{intent.host}</p>
          </IntentItem>
        ))}
        {intents.length === 0 && <DeferredItem id={id} onChange={onChange} />}
      </ul>
    </article>
  );
}

function DeferredItem({ id, onChange }: ChangeProps & { id: string }) {
  const { t } = useLocale();
  const messages = useChatMessages();
  return (
    <li class="intent-item stack gap-small">
      <p class="status-text">{messages.deferred}</p>
      <div class="row">
        <ConfirmedAction
          label={messages.delete}
          warning={t.deferred.deleteWarning}
          confirmLabel={t.requests.deleteConfirm}
          execute={() => runCommand("deleteDeferredWish", { id }).then(onChange)}
        />
      </div>
    </li>
  );
}

function PreferenceSection({ preferences, onChange }: ChangeProps & { preferences: Preference[] }) {
  const { t } = useLocale();
  // After a deletion the next row moves under the pointer, where the second click of a double click would hit it.
  const isGuarded = useClickGuard(preferences.length);
  return (
    <section class={isGuarded ? "stack gap-small click-guard" : "stack gap-small"}>
      <h2>{t.settings.remembered}</h2>
      <PreferenceList
        preferences={preferences}
        onDelete={(scope) => runCommand("deletePreference", scope).then(onChange)}
      />
    </section>
  );
}
