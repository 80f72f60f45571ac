import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import type { IntentRecord } from "../../../resolver/intents/record.ts";
import type { Answer, Prompt } from "../../../resolver/selection/prompt.ts";
import { limits } from "../../../schemas/rules/limits.ts";
import { isInProgress } from "../../api/is-in-progress.ts";
import type { ApiError, QueuedPrompt, QueueState, RequestedView } from "../../api/types.ts";
import type { ViewMapper } from "../view-mapper.ts";
import { derivePromptStatus, type PromptSession, type StoredState } from "./prompt-status.ts";
import { validateAnswer } from "./validate-answer.ts";

const POLL_INTERVAL_MS = 250;

interface PromptQueueDependencies {
  readStoredState(promptId: string): Promise<StoredState>;
  viewMapper: Pick<ViewMapper, "toIntentView">;
  onChange(state: QueueState): void;
}

interface Entry extends PromptSession, QueuedPrompt {
  /** Only the result of the latest read of the store is applied. */
  refreshCount: number;
  resolveAnswer(answer: Answer | undefined): void;
}

export interface PromptQueue {
  getState(): QueueState;
  /** Resolves to the person's answer. `signal` aborts when the caller is done with the prompt, answered or not. */
  enqueue(prompt: Prompt, signal: AbortSignal, options?: Pick<QueuedPrompt, "isLocal">): Promise<Answer | undefined>;
  /** Only the first answer counts: a second tab or a double click changes nothing. */
  answer(promptId: string, answer: Answer | undefined): void;
  /** Removes a prompt, unless it is open. */
  dismiss(promptId: string): void;
  /** Runs `retry`. Meanwhile the prompt that led to `record` shows it as being sent. */
  trackRetry<Result>(record: IntentRecord, retry: () => Promise<Result>): Promise<Result>;
  /** Removes the prompts whose outcome includes one of these records. */
  removeOutcomes(intentIds: string[]): void;
  /** Records why an answered prompt led to no send. */
  reportError(promptId: string, error: ApiError): void;
  /** Removes every prompt, and cancels the open ones. */
  clear(): void;
  /** Brings a view to the front. An open prompt takes precedence over `view`. */
  requestView(view: RequestedView): void;
  /** Publishes the last stored state of each send, and stops polling. */
  close(): Promise<void>;
}

/** The prompts that the window shows. The caller's process sends the wish, and its stored records give the outcome. */
export function createPromptQueue({ readStoredState, viewMapper, onChange }: PromptQueueDependencies): PromptQueue {
  let entries: Entry[] = [];
  let viewRequest: QueueState["viewRequest"] = { view: "choose", count: 0 };
  const isOpen = ({ status }: QueuedPrompt): boolean => status.kind === "open";

  function getState(): QueueState {
    const prompts = entries.map(({ prompt, sequenceNumber, status, isRemembered, isLocal, closedAt }) => {
      return { prompt, sequenceNumber, status, isRemembered, isLocal, closedAt };
    });
    return { prompts, viewRequest };
  }

  function requestView(view: RequestedView): void {
    viewRequest = { view: entries.some(isOpen) ? "choose" : view, count: viewRequest.count + 1 };
    onChange(getState());
  }

  function updateStatus(entry: Entry, session: PromptSession, storedState: StoredState): void {
    const status = derivePromptStatus(session, storedState, viewMapper);
    if (isDeepStrictEqual(status, entry.status)) return;
    entry.status = status;
    entry.closedAt ??= Date.now();
    onChange(getState());
  }

  async function refreshStatus(entry: Entry): Promise<void> {
    // Copied before the read: a missing record means "not sent" only if the caller had already closed.
    const session = { ...entry };
    const refreshNumber = ++entry.refreshCount;
    const storedState = await readStoredState(entry.prompt.id).catch(() => undefined);
    if (storedState && refreshNumber === entry.refreshCount) updateStatus(entry, session, storedState);
  }

  async function pollOutcome(entry: Entry): Promise<void> {
    while (entries.includes(entry) && isInProgress(entry.status)) {
      await sleep(POLL_INTERVAL_MS, undefined, { ref: false });
      await refreshStatus(entry);
    }
  }

  return {
    getState,
    requestView,

    enqueue: (prompt, signal, options) =>
      new Promise((resolveAnswer) => {
        signal.throwIfAborted();
        const now = Date.now();
        const isRetained = ({ closedAt = now }: Entry): boolean => now - closedAt < limits.promptTtlMs;
        entries = entries.filter((other) => other.prompt.id !== prompt.id && isRetained(other));
        const sequenceNumber = (entries.at(-1)?.sequenceNumber ?? 0) + 1;
        const entry: Entry = {
          prompt,
          sequenceNumber,
          status: { kind: "open" },
          refreshCount: 0,
          resolveAnswer,
          ...options,
        };
        entries.push(entry);
        signal.addEventListener("abort", () => {
          entry.callerClosedAt = Date.now();
          if (isOpen(entry)) updateStatus(entry, entry, {});
          resolveAnswer(undefined);
        });
        requestView("choose");
      }),

    answer(promptId, answer) {
      const entry = entries.find(({ prompt }) => prompt.id === promptId);
      if (!entry || !isOpen(entry)) return;
      entry.selectedHosts = answer && validateAnswer(entry.prompt, answer);
      entry.answeredAt = Date.now();
      entry.isRemembered = answer?.remember;
      entry.resolveAnswer(answer);
      updateStatus(entry, entry, {});
      void pollOutcome(entry);
    },

    dismiss(promptId) {
      entries = entries.filter((entry) => isOpen(entry) || entry.prompt.id !== promptId);
      onChange(getState());
    },

    async trackRetry({ requestIds, holder: { host } }, retry) {
      const entry = entries.find(({ prompt }) => requestIds.includes(prompt.id));
      if (!entry) return retry();
      entry.retryingHosts = [...(entry.retryingHosts ?? []), host];
      await refreshStatus(entry);
      try {
        return await retry();
      } finally {
        entry.retryingHosts = entry.retryingHosts.filter((other) => other !== host);
        await refreshStatus(entry);
      }
    },

    removeOutcomes(intentIds) {
      const hasIntent = ({ status }: Entry): boolean =>
        status.kind === "delivery" && status.deliveries.some(({ intent }) => intentIds.includes(intent.id));
      entries = entries.filter((entry) => !hasIntent(entry));
      onChange(getState());
    },

    reportError(promptId, error) {
      const entry = entries.find(({ prompt }) => prompt.id === promptId);
      if (entry) entry.callerError = error;
    },

    clear() {
      for (const entry of entries.splice(0)) entry.resolveAnswer(undefined);
      onChange(getState());
    },

    async close() {
      await Promise.all(entries.filter(({ status }) => isInProgress(status)).map(refreshStatus));
      entries = [];
    },
  };
}
