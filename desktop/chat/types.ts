import type { Query } from "../../discovery/registry/query.ts";
import type { ErasureResult } from "../../resolver/intents/types.ts";
import type { RequestReference } from "../../resolver/proxy/view/protocol.ts";
import type { Preference } from "../../resolver/selection/preference.ts";
import type { Answer, Prompt } from "../../resolver/selection/prompt.ts";
import type { ToolResult } from "../../resolver/tools/types.ts";
import type { DataExport } from "../../resolver/types.ts";
import type { IntentView } from "../api/types.ts";

export interface ChatIntent extends IntentView {
  /** The status is too recent to request again. */
  isFresh: boolean;
  /** The request sent nothing, because the holder already had the wish. */
  isRepeat?: boolean;
}

export type RequestState =
  | { kind: "open"; prompt: Prompt }
  /** `elsewhere`: a window or a form displays the prompt. `absent`: nothing is stored for the request. */
  | { kind: "elsewhere" | "absent" | "cancelled-by-person" | "cancelled-by-agent" | "expired" }
  | { kind: "search"; host: string }
  | { kind: "failed"; message: string }
  /** `pendingHosts` were selected and have no record yet. */
  | { kind: "publish"; intents: ChatIntent[]; pendingHosts: string[] };

export interface ChatWish extends Pick<IntentView, "id" | "query" | "wish" | "createdAt"> {
  /** One per holder. Empty for a deferred wish. */
  intents: ChatIntent[];
}

export interface Overview {
  /** The deferred wishes, then the others, newest first. */
  wishes: ChatWish[];
  hasMoreWishes: boolean;
  preferences: Preference[];
  invalidRecordCount: number;
}

export type ChatQueries = {
  getRequest(input: RequestReference): RequestState;
  /** What the model would get for the request. It waits for the holders. */
  getToolResult(input: { requestId: string; purpose: Prompt["purpose"] }): ToolResult | undefined;
  getOverview(input: { maxWishCount: number }): Overview;
  /** Requests the status from the holder. */
  refreshIntent(input: { intentCode: string }): ChatIntent | undefined;
  exportData(input: object): DataExport;
};

export type ChatCommands = {
  answerPrompt(input: { promptId: string; answer: Answer | undefined }): ToolResult;
  withdrawIntent(input: { intentCode: string }): void;
  deleteDeferredWish(input: { id: string }): void;
  deletePreference(input: Pick<Query, "country" | "category">): void;
  eraseData(input: object): ErasureResult;
};
