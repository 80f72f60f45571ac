import type { SseClients } from "./http/sse-clients.ts";
import type { Ticket } from "./http/ticket-store.ts";
import type { NotificationKind } from "./inbox.ts";

/** Displays the UI: the Electron shell or the system's browser. */
export interface WindowPresenter {
  /** Brings the window to the front, and rejects if it cannot. */
  show(context: PresenterContext): void | Promise<void>;
  /** Called with the number of open prompts whenever the queue changes. */
  setOpenPromptCount?(count: number): void;
  /** Called with the number of unread matches and ready deferred wishes whenever it changes. */
  setUnreadCount?(count: number): void;
  /** Shows a system notification. `openView` is for a click on it. */
  showNotification?(kind: NotificationKind, openView: () => Promise<void>): void;
}

export interface PresenterContext {
  sseClients: SseClients;
  issueTicket(): Ticket;
}
