import type { Prompt } from "../../../../resolver/selection/prompt.ts";
import { callAction } from "../../call-action.ts";
import { Chooser } from "../../chooser/chooser.tsx";
import { createSelectionState, type SelectionState } from "../../chooser/selection-state.ts";
import { AsyncFallback } from "../../components/async-fallback.tsx";
import { ErrorNotice } from "../../components/error-notice.tsx";
import { StatusPanel } from "../../components/status-panel.tsx";
import { ViewTitle } from "../../components/view-title.tsx";
import { useLocale } from "../../i18n/locale.ts";
import { activePrompt, isDisconnected, raiseCount, windowState } from "../../state/app-state.ts";
import { useTask } from "../../state/use-task.ts";
import { PromptOutcome } from "./prompt-outcome.tsx";
import { PromptTabs } from "./prompt-tabs.tsx";

/** By prompt id, so that switching tabs or views keeps the search text and the selection. */
const selectionStates = new Map<string, SelectionState>();

export function ChooseView() {
  if (!windowState.value) return <AsyncFallback />;
  if (!activePrompt.value) return <EmptyState />;
  const { prompt, status } = activePrompt.value;
  return (
    <div class="stack">
      {!isDisconnected.value && <PromptTabs prompts={windowState.value.prompts} />}
      {status.kind === "open" ? (
        <OpenPrompt key={prompt.id} prompt={prompt} />
      ) : (
        <PromptOutcome key={prompt.id} {...activePrompt.value} />
      )}
    </div>
  );
}

function OpenPrompt({ prompt }: { prompt: Prompt }) {
  const task = useTask();
  const state = selectionStates.get(prompt.id) ?? createSelectionState();
  selectionStates.set(prompt.id, state);
  return (
    <Chooser
      prompt={prompt}
      state={state}
      Heading={ViewTitle}
      clickGuardKey={raiseCount.value}
      onAnswer={(answer) => task.run(() => callAction("answerPrompt", { id: prompt.id, answer }))}
    >
      <ErrorNotice error={task.error} />
    </Chooser>
  );
}

function EmptyState() {
  const { choose } = useLocale().t;
  return (
    <StatusPanel icon="inbox" title={choose.idle} text={choose.idleText}>
      <div class="row">
        <a class="button primary" href="#browse">
          {choose.browse}
        </a>
        <a class="button" href="#settings">
          {choose.connect}
        </a>
      </div>
    </StatusPanel>
  );
}
