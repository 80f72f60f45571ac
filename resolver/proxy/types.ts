import type { CallToolResult, ElicitRequestFormParams, InputRequiredResult } from "@modelcontextprotocol/server";
import type { AgentFlags } from "../open.ts";
import type { ToolArguments, ToolDefinition } from "../tools/types.ts";
import type { LoadDesktop } from "./desktop-link.ts";
import type { ChatView } from "./view/chat-view.ts";

export type PromptTarget = "auto" | "host" | "desktop";

export interface ProxyOptions extends AgentFlags {
  prompt: PromptTarget;
}

/** The user interfaces in desktop/, which the entry point injects. */
export interface ProxyUi {
  loadDesktop: LoadDesktop;
  chatView: ChatView;
}

/** The HTTP connection of a call, in the revisions that have sessions. */
export interface Connection {
  sessionKey: string;
  /** Whether the client disconnected before the call's response ended. */
  isInterrupted(): boolean;
  /** Whether the session is waiting for the response to any call. */
  hasOpenCall(): boolean;
}

export type Form = ElicitRequestFormParams;

export type SendForm = (form: Form, signal: AbortSignal) => Promise<unknown>;

/** One `tools/call` request, with what the transport knows about its client. */
export interface ToolCall {
  name: string;
  args: ToolArguments;
  /** Empty on stdio, where the home directory belongs to one person. */
  scope: { person?: string };
  signal: AbortSignal;
  /** The negotiated MCP revision. */
  revision: string;
  supportsForms: boolean;
  /** Whether the client declared MCP Apps. */
  supportsView: boolean;
  connection?: Connection;
  /** From 2026-07-28: set when the client repeats a call that returned a form. */
  requestState?: unknown;
  inputResponses?: Record<string, unknown>;
  /** Before 2026-07-28: sends `elicitation/create` and resolves to the client's result. It may outlive the call. */
  sendForm?: SendForm;
}

export type ToolCallResponse = CallToolResult | InputRequiredResult;

/** What a transport serves. */
export interface ToolService {
  definitions: ToolDefinition[];
  /** Present if the service has an MCP Apps view. */
  loadViewHtml?(): Promise<string>;
  /** Rejects only for an unknown tool, with an `IstoError`, or for an aborted call. */
  handleCall(call: ToolCall): Promise<ToolCallResponse>;
}

export interface CallHandler extends ToolService {
  /** Cancels the open prompts, and resolves once each in-flight publish is saved. */
  close(): Promise<void>;
}
