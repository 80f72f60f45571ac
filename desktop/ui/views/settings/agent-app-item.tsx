import { useSignal } from "@preact/signals";
import type { AgentApp } from "../../../api/actions.ts";
import { callAction } from "../../call-action.ts";
import { ErrorNotice } from "../../components/error-notice.tsx";
import { useLocale } from "../../i18n/locale.ts";
import { useTask } from "../../state/use-task.ts";

export function AgentAppItem({ app: { id, name, state }, onChange }: { app: AgentApp; onChange(): Promise<void> }) {
  const { settings } = useLocale().t;
  const task = useTask();
  const nextStep = useSignal<string>();
  const isConnected = state === "connected";

  async function toggleConnection(): Promise<void> {
    const { kind } = await callAction(isConnected ? "disconnectApp" : "connectApp", { id });
    nextStep.value = kind === "bundle-opened" ? settings.confirmInstall(name) : settings.restart(name);
    await onChange();
  }

  return (
    <li>
      <div class="list-item">
        <div>
          <h3>{name}</h3>
          <p class="muted" role="status">
            {settings.states[state]}
            {nextStep.value && `. ${nextStep.value}`}
          </p>
        </div>
        <button type="button" onClick={() => task.run(toggleConnection)}>
          {isConnected ? settings.disconnect : settings.connect}
          <span class="visually-hidden"> {name}</span>
        </button>
      </div>
      <ErrorNotice error={task.error} />
    </li>
  );
}
