import type { ComponentChildren } from "preact";
import { callAction } from "../../call-action.ts";
import { AsyncFallback } from "../../components/async-fallback.tsx";
import { PreferenceList } from "../../components/preference-list.tsx";
import { ViewTitle } from "../../components/view-title.tsx";
import { useLocale } from "../../i18n/locale.ts";
import { useAsync } from "../../state/use-async.ts";
import { AgentAppItem } from "./agent-app-item.tsx";
import { PersonalDataControls } from "./personal-data-controls.tsx";
import { RegistryList } from "./registry-list.tsx";

export function SettingsView() {
  const { nav, personalData, settings: messages } = useLocale().t;
  const state = useAsync(() => callAction("getSettings"));
  const { value: settings, reload } = state;
  return (
    <div class="stack">
      <ViewTitle>{nav.settings}</ViewTitle>
      {settings ? (
        <div class="stack gap-large">
          <Section title={messages.remembered} hint={messages.rememberedHint}>
            <PreferenceList
              preferences={settings.preferences}
              onDelete={(scope) => callAction("deletePreference", scope).then(reload)}
            />
          </Section>
          <Section title={messages.assistants} hint={messages.assistantsHint}>
            <ul class="list">
              {settings.apps.map((app) => (
                <AgentAppItem key={app.id} app={app} onChange={reload} />
              ))}
            </ul>
          </Section>
          <Section title={personalData.title} hint={personalData.hint}>
            <PersonalDataControls onChange={reload} />
          </Section>
          <Section title={messages.registries} hint={messages.registriesHint}>
            <RegistryList {...settings.registries} onChange={reload} />
          </Section>
        </div>
      ) : (
        <AsyncFallback state={state} />
      )}
    </div>
  );
}

function Section({ title, hint, children }: { title: string; hint: string; children: ComponentChildren }) {
  return (
    <section class="stack gap-small">
      <div>
        <h2>{title}</h2>
        <p class="muted">{hint}</p>
      </div>
      {children}
    </section>
  );
}
