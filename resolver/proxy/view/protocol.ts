// The contract between the proxy and its MCP Apps view. The view's bundle imports this file, so it has no imports.

/** The key in a result's `_meta`, which is the only part of a result that hosts hide from the model. */
export const VIEW_META_KEY = "isto-discovery/view";

export const QUERY_TOOL_NAME = "isto_view_query";
export const COMMAND_TOOL_NAME = "isto_view_command";

/** A publish or a search. `intentCodes` identify the records of a publish that needed no prompt. */
export interface RequestReference {
  requestId?: string;
  intentCodes: string[];
}

/** What the view displays for a tool call of the model. */
export type ViewPage = { type: "overview" } | ({ type: "request" } & RequestReference);

/** Authorizes one command. The view returns `id` and a signature, and never `secret`. */
export interface ViewToken {
  id: string;
  secret: string;
}

/** Serialized as the `request` argument of both tools. A call with the `id` of a pending call joins it. */
export interface ViewRequest {
  id: string;
  action: string;
  input: Record<string, unknown>;
}

export type ViewOutcome =
  | { outcome: "done"; value: unknown }
  /** The action continues in the background. */
  | { outcome: "waiting" }
  | { outcome: "invalid-token" }
  | { outcome: "failed"; error: { code?: string; message: string; holderSays?: string } };

/** The `_meta` of each result of the two tools. */
export type ViewResponse = ViewOutcome & { token: ViewToken };
