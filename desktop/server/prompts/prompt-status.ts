import type { IntentRecord } from "../../../resolver/intents/record.ts";
import type { Prompt, PromptState } from "../../../resolver/selection/prompt.ts";
import { SECOND } from "../../../schemas/rules/limits.ts";
import type { ApiError, PromptStatus } from "../../api/types.ts";
import type { ViewMapper } from "../view-mapper.ts";

/** What the window has observed of a prompt. Times are epoch milliseconds. */
export interface PromptSession {
  prompt: Prompt;
  answeredAt?: number;
  /** Absent if the person answered by cancelling. */
  selectedHosts?: string[];
  /** The hosts at which the person's retry is in flight. */
  retryingHosts?: string[];
  /** When the caller finished, cancelled or exited. It sends nothing after that. */
  callerClosedAt?: number;
  /** Why a local prompt's caller stopped before it sent anything. */
  callerError?: ApiError;
}

/** What the caller's process has stored for a prompt. */
export interface StoredState {
  promptState?: PromptState;
  /** The latest record at each holder. */
  records?: IntentRecord[];
}

/** Stored states take precedence. The session covers the time before they are written, and a killed caller. */
export function derivePromptStatus(
  session: PromptSession,
  { promptState, records = [] }: StoredState,
  viewMapper: Pick<ViewMapper, "toIntentView">,
): PromptStatus {
  const { prompt, answeredAt, selectedHosts, callerClosedAt, callerError } = session;
  if (records.length > 0) return deriveDeliveryStatus(session, records, viewMapper);
  if (callerError) return { kind: "failed", error: callerError };
  if (answeredAt !== undefined && !selectedHosts) return { kind: "cancelled-by-person" };
  if (promptState?.state === "answered") {
    if (promptState.failure) return { kind: "failed", error: { message: promptState.failure } };
    if (prompt.purpose !== "publish") return { kind: "selected", hosts: [promptState.holder.host] };
  } else if (promptState && promptState.state !== "open") {
    return { kind: promptState.state };
  }
  if (callerClosedAt === undefined) return selectedHosts ? { kind: "pending", hosts: selectedHosts } : { kind: "open" };
  // The caller's expiry timer may fire slightly before `expiresAt`.
  const hasExpired = !selectedHosts && callerClosedAt + SECOND > Date.parse(prompt.expiresAt);
  return { kind: hasExpired ? "expired" : "cancelled-by-agent" };
}

function deriveDeliveryStatus(
  { answeredAt = 0, selectedHosts = [], retryingHosts = [], callerClosedAt }: PromptSession,
  records: IntentRecord[],
  { toIntentView }: Pick<ViewMapper, "toIntentView">,
): PromptStatus {
  const deliveries = records.map((record) => {
    const isRetrying = retryingHosts.includes(record.holder.host);
    const intent = toIntentView(isRetrying ? { ...record, state: "sending" } : record);
    return { intent, isRepeat: Date.parse(record.createdAt) < answeredAt };
  });
  const missingHosts = selectedHosts.filter((host) => !records.some(({ holder }) => holder.host === host));
  const isCallerActive = callerClosedAt === undefined;
  return { kind: "delivery", deliveries, [isCallerActive ? "pendingHosts" : "unsentHosts"]: missingHosts };
}
