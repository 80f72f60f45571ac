import { useSignal } from "@preact/signals";
import { useMemo, useRef } from "preact/hooks";
import type { RequestReference } from "../../../resolver/proxy/view/protocol.ts";
import type { Answer, Prompt } from "../../../resolver/selection/prompt.ts";
import type { ToolResult } from "../../../resolver/tools/types.ts";
import { MINUTE, SECOND } from "../../../schemas/rules/limits.ts";
import { Chooser } from "../../ui/chooser/chooser.tsx";
import { createSelectionState } from "../../ui/chooser/selection-state.ts";
import { ErrorNotice } from "../../ui/components/error-notice.tsx";
import { StatusPanel } from "../../ui/components/status-panel.tsx";
import { useLocale } from "../../ui/i18n/locale.ts";
import { useAsync } from "../../ui/state/use-async.ts";
import { useTask } from "../../ui/state/use-task.ts";
import type { RequestState } from "../types.ts";
import { runCommand, runQuery } from "./call-proxy.ts";
import { hostCapabilities, sendRequest } from "./host-connection.ts";
import { useChatMessages } from "./messages.ts";
import { RequestOutcome } from "./request-outcome.tsx";

/** An open prompt can expire, or be answered in another view. */
const PROMPT_POLL_INTERVAL_MS = 5 * SECOND;
const SEND_POLL_INTERVAL_MS = SECOND;
/** A selected holder that has no record after this time will get none: it was deleted, or the proxy was stopped. */
const PENDING_TIMEOUT_MS = MINUTE;

/** A publish or a search: its prompt, and then its outcome. Both are derived from the stored state. */
export function RequestPage({ reference }: { reference: RequestReference }) {
  const { t } = useLocale();
  const messages = useChatMessages();
  const selection = useMemo(createSelectionState, []);
  const answerTask = useTask();
  const lastState = useSignal<RequestState>();
  const lastPromptTime = useRef(Date.now());
  if (answerTask.isRunning || ["open", "elsewhere"].includes(lastState.value?.kind ?? "")) {
    lastPromptTime.current = Date.now();
  }
  const hasTimedOut = Date.now() - lastPromptTime.current > PENDING_TIMEOUT_MS;
  // `lastState` outlasts a failed poll, which must not remove the chooser or a consent link.
  const loadState = async () => (lastState.value = await runQuery("getRequest", reference));
  const { error, reload } = useAsync(loadState, {
    intervalMs: answerTask.isRunning ? SEND_POLL_INTERVAL_MS : getPollIntervalMs(lastState.value, hasTimedOut),
  });
  const state = lastState.value;

  async function submitAnswer({ id: promptId, purpose }: Prompt, answer: Answer | undefined): Promise<void> {
    let result: ToolResult | undefined = await runCommand("answerPrompt", { promptId, answer });
    while (result?.outcome === "waiting") result = await runQuery("getToolResult", { requestId: promptId, purpose });
    // A refused answer leaves the prompt open.
    if ((await loadState()).kind === "open") throw new Error(result?.message);
    // The model can also read the result with the requestId, so a host's refusal loses nothing.
    notifyModel(promptId, result, purpose === "search" && answer ? messages.showOffers : undefined).catch(() => {});
  }

  if (state?.kind === "absent" || (!state && !error)) return null;
  return (
    <div class="stack chat-page">
      {state?.kind === "open" && !answerTask.isRunning && (
        <Chooser
          prompt={state.prompt}
          state={selection}
          Heading="h2"
          onAnswer={(answer) => answerTask.run(() => submitAnswer(state.prompt, answer))}
        >
          <ErrorNotice error={answerTask.error} />
        </Chooser>
      )}
      {state?.kind === "open" && answerTask.isRunning && <StatusPanel isNested icon="spinner" title={t.loading} />}
      {state && state.kind !== "open" && <RequestOutcome state={state} hasTimedOut={hasTimedOut} />}
      <ErrorNotice error={error} />
      {error && (
        <button type="button" onClick={reload}>
          {t.retry}
        </button>
      )}
    </div>
  );
}

function getPollIntervalMs(state: RequestState | undefined, hasTimedOut: boolean): number | undefined {
  if (state?.kind === "open" || state?.kind === "elsewhere") return PROMPT_POLL_INTERVAL_MS;
  if (state?.kind === "absent") return hasTimedOut ? undefined : PROMPT_POLL_INTERVAL_MS;
  if (state?.kind !== "publish") return undefined;
  const isSending = state.intents.some(({ status }) => status === "sending");
  return isSending || (state.pendingHosts.length > 0 && !hasTimedOut) ? SEND_POLL_INTERVAL_MS : undefined;
}

/** Adds the result to the model's context. `userMessage` also starts its next turn. */
async function notifyModel(requestId: string, result: ToolResult | undefined, userMessage?: string): Promise<void> {
  const toContent = (text: string) => [{ type: "text", text }];
  if (result && hostCapabilities.value.updateModelContext) {
    await sendRequest("ui/update-model-context", { content: toContent(JSON.stringify({ requestId, ...result })) });
  }
  if (userMessage) await sendRequest("ui/message", { role: "user", content: toContent(userMessage) });
}
