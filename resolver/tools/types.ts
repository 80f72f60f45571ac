import type { Query } from "../../discovery/registry/query.ts";
import type { Answer, Chooser, Prompt } from "../selection/prompt.ts";

export interface ObjectSchema {
  type: "object";
  properties: Record<string, object>;
  required?: string[];
  additionalProperties?: boolean;
}

/** A tool as MCP's `tools/list` describes it. */
export interface ToolDefinition {
  name: string;
  title: string;
  description: string;
  inputSchema: ObjectSchema;
  outputSchema: ObjectSchema;
  annotations: { readOnlyHint: boolean; destructiveHint: boolean; idempotentHint: boolean; openWorldHint: boolean };
}

export type ToolArguments = Record<string, unknown>;

/** JSON for the model. It conforms to the tool's `outputSchema`. */
export interface ToolResult {
  outcome: string;
  /** What happened. Never written by a holder. */
  message?: string;
  /** What the model should do next. Never written by a holder. */
  next?: string;
  [field: string]: unknown;
}

/** A prompt, with the `limit` argument of a search, which the stored prompt does not contain. */
export type ToolPrompt = Prompt & { limit?: number };

/** Either a `result` for the model or a `prompt` for the person. */
export type ToolReply = { result: ToolResult; prompt?: undefined } | { prompt: ToolPrompt; result?: undefined };

export interface AnswerPromptOptions {
  person?: string;
  /** Rejects the call. It also cancels the request, unless an equal call still waits for it or the wish was sent. */
  signal?: AbortSignal;
}

export interface CallToolOptions extends AnswerPromptOptions {
  /**
   * Asks the person during the call. If it rejects with an `IstoError`, the call resolves to `{ prompt }`. Its signal
   * aborts when the request has ended.
   */
  chooser?: Chooser;
}

export interface ToolsOptions {
  /** A call that takes longer resolves to outcome `waiting` and continues in the background. Default: 23 seconds. */
  responseTimeoutMs?: number;
  /** Adds the `openWindow` argument to `intent_list_intents`. Resolves to whether a window was opened. */
  openWindow?(): Promise<boolean>;
  /** A sentence for the model: how the person removes the remembered holder for `query`. */
  formatForgetAdvice?(query: Query): string;
  /** A sentence for the model: how the person can select a holder if no prompt reached them. */
  formatSelectionAdvice?(query: Query): string;
}

export interface Tools {
  definitions: ToolDefinition[];
  /** For the model's system prompt. */
  instructions: string;
  /** Failures are results. Rejects only for an unknown tool name or an aborted signal. */
  callTool(name: string, args?: ToolArguments, options?: CallToolOptions): Promise<ToolReply>;
  /** Sends the stored wish to the selected holders. An undefined `answer` means that the person cancelled. */
  answerPrompt(
    prompt: Pick<ToolPrompt, "id" | "limit">,
    answer: Answer | undefined,
    options?: AnswerPromptOptions,
  ): Promise<{ result: ToolResult }>;
  /** Cancels a prompt that could not be shown. The result tells the model so, and lists the holders. */
  abandonPrompt(prompt: Prompt, options?: Pick<AnswerPromptOptions, "person">): Promise<{ result: ToolResult }>;
  /** Cancels the background work, and resolves once each in-flight publish is saved. The resolver stays open. */
  close(): Promise<void>;
}

export interface CallContext extends Pick<CallToolOptions, "signal" | "chooser"> {
  /** The caller's `person` option as it was passed: the resolver rejects a key that is present but empty. */
  scope: Pick<CallToolOptions, "person">;
  /** Aborted when `responseTimeoutMs` has elapsed. */
  timeoutSignal: AbortSignal;
  /** Set by the handler as soon as it is known, for the `waiting` result. */
  pending: { requestId?: string; query?: Query };
}
