import type { PromptStatus } from "./types.ts";

/** Whether the person has answered a prompt and the result of the send is not known yet. */
export function isInProgress(status: PromptStatus): boolean {
  if (status.kind !== "delivery") return status.kind === "pending";
  return Boolean(status.pendingHosts?.length) || status.deliveries.some(({ intent }) => intent.status === "sending");
}
