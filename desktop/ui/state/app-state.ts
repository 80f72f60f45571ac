import { batch, computed, signal } from "@preact/signals";
import { MINUTE } from "../../../schemas/rules/limits.ts";
import type { QueuedPrompt, WindowState } from "../../api/types.ts";

const VIEW_NAMES = ["choose", "requests", "matches", "browse", "settings"] as const;
export type ViewName = (typeof VIEW_NAMES)[number];

/** A new prompt does not replace an outcome that is more recent than this. */
const MIN_OUTCOME_DISPLAY_MS = MINUTE;

const getViewFromHash = (): ViewName | undefined => VIEW_NAMES.find((name) => location.hash === `#${name}`);

export const activeView = signal(getViewFromHash() ?? "choose");
export const windowState = signal<WindowState | undefined>(undefined);
export const isDisconnected = signal(false);
export const inboxCounts = computed(() => windowState.value?.inbox ?? { unreadMatchCount: 0, readyWishCount: 0 });
export const unreadCount = computed(() => inboxCounts.value.unreadMatchCount + inboxCounts.value.readyWishCount);
export const openPrompts = computed(() => windowState.value?.prompts.filter(isOpen) ?? []);

/** A prompt remains active after it closes, so that another never appears under the pointer. */
export const activePromptId = signal<string | undefined>(undefined);
export const activePrompt = computed(() =>
  windowState.value?.prompts.find(({ prompt }) => prompt.id === activePromptId.value),
);

/** Increments when the window is raised while another window has the focus. */
export const raiseCount = signal(0);

function isOpen({ status }: QueuedPrompt): boolean {
  return status.kind === "open";
}

function isTyping(): boolean {
  return document.hasFocus() && Boolean(document.activeElement?.matches(":read-write"));
}

function applyState(state: WindowState): void {
  const previous = windowState.value;
  windowState.value = state;
  isDisconnected.value = false;
  const hasNewRequest = state.viewRequest.count !== previous?.viewRequest.count;
  const hasOldOutcome = Date.now() - (activePrompt.value?.closedAt ?? Infinity) > MIN_OUTCOME_DISPLAY_MS;
  if (!activePrompt.value || (hasNewRequest && hasOldOutcome)) {
    activePromptId.value = (openPrompts.value[0] ?? state.prompts.at(-1))?.prompt.id;
  }
  // The person has just asked for a local prompt, so it interrupts nothing.
  const lastPrompt = state.prompts.at(-1);
  const isNewLocalPrompt =
    previous && lastPrompt?.isLocal && !previous.prompts.some(({ prompt }) => prompt.id === lastPrompt.prompt.id);
  if (isNewLocalPrompt) activePromptId.value = lastPrompt.prompt.id;
  const isReload = !previous && getViewFromHash() !== undefined;
  if (!hasNewRequest || isReload || (isTyping() && !isNewLocalPrompt)) return;
  if (!document.hasFocus()) raiseCount.value++;
  activeView.value = state.viewRequest.view;
  history.replaceState(null, "", `#${state.viewRequest.view}`);
}

/** Keeps the event stream open only while the page is visible. The server opens a new tab unless one has the focus. */
export function subscribeToServer(): void {
  let eventSource: EventSource | undefined;
  const reconnectEventSource = (): void => {
    eventSource?.close();
    if (document.hidden && windowState.value) return;
    eventSource = new EventSource(`events?focused=${document.hasFocus()}`);
    eventSource.onmessage = ({ data }) => {
      batch(() => applyState(JSON.parse(data)));
      if (document.hidden) eventSource?.close();
    };
    eventSource.onerror = () => {
      isDisconnected.value = true;
    };
  };
  reconnectEventSource();
  document.addEventListener("visibilitychange", reconnectEventSource);
  addEventListener("focus", reconnectEventSource);
  addEventListener("blur", reconnectEventSource);
  addEventListener("hashchange", () => {
    activeView.value = getViewFromHash() ?? "choose";
  });
}
