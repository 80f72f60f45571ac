import { limits } from "../../../schemas/rules/limits.ts";
import { isObject } from "../../../schemas/rules/shape.ts";
import type { Chooser } from "../../selection/prompt.ts";
import type { Store } from "../../storage/store.ts";
import type { Tools } from "../../tools/types.ts";
import type { Resolver } from "../../types.ts";
import { PAGE_TYPES_BY_TOOL } from "../mcp/apps-extension.ts";
import type { CallHandler, ToolCall, ToolCallResponse } from "../types.ts";
import type { ChatView, ViewActions } from "./chat-view.ts";
import { openClaimRepository } from "./claim-repository.ts";
import { createPromptAssignments } from "./prompt-assignments.ts";
import { createPromptRouter } from "./prompt-router.ts";
import { COMMAND_TOOL_NAME, QUERY_TOOL_NAME, VIEW_META_KEY, type ViewPage } from "./protocol.ts";
import { createTokenService } from "./token-service.ts";
import { createViewCalls } from "./view-calls.ts";

export interface ChatViewDependencies {
  chatView: ChatView;
  resolver: Resolver;
  tools: Tools;
  /** For the tokens and the prompts' assignments. All instances that serve one client must share it. */
  store: Store;
  /** Takes precedence over the view. */
  appChooser?: Chooser;
  responseTimeoutMs?: number;
  clock?: () => number;
}

/** Extends `handler` for the clients that declare MCP Apps. Other clients' calls pass through unchanged. */
export function addChatView(handler: CallHandler, dependencies: ChatViewDependencies): CallHandler {
  const { chatView, resolver, tools, store, appChooser } = dependencies;
  const { responseTimeoutMs = limits.toolResponseTimeoutMs, clock = Date.now } = dependencies;
  const claims = openClaimRepository(store, clock);
  const assignments = createPromptAssignments(claims, clock);
  let actions: Promise<ViewActions> | undefined;
  const viewCalls = createViewCalls({
    loadActions: () => (actions ??= chatView.loadActions({ resolver, tools, claimPrompt: assignments.claimForView })),
    tokens: createTokenService(store, claims, clock),
    responseTimeoutMs,
  });
  const handleWishCall = createPromptRouter({
    resolver,
    tools,
    assignments,
    appChooser,
    handleFallbackCall: handler.handleCall,
    responseTimeoutMs,
  });

  async function handleViewHostCall(call: ToolCall): Promise<ToolCallResponse> {
    if (call.name === QUERY_TOOL_NAME || call.name === COMMAND_TOOL_NAME) return viewCalls.handleCall(call);
    const pageType = PAGE_TYPES_BY_TOOL.get(call.name);
    const response = await (pageType === "request" ? handleWishCall(call) : handler.handleCall(call));
    if (!pageType || !isObject(response.structuredContent)) return response;
    const page = pageType === "request" ? getRequestPage(call, response.structuredContent) : { type: pageType };
    return { ...response, _meta: { [VIEW_META_KEY]: page } };
  }

  return {
    definitions: handler.definitions,
    loadViewHtml: chatView.loadHtml,
    handleCall: (call) => (call.supportsView ? handleViewHostCall(call) : handler.handleCall(call)),
    async close() {
      await Promise.all([handler.close(), viewCalls.close()]);
    },
  };
}

/** Hosts store results and display them again later, so a page has only references, which the view resolves. */
function getRequestPage({ args }: ToolCall, result: Record<string, unknown>): ViewPage {
  const deliveries = Array.isArray(result.deliveries) ? result.deliveries : [];
  // A refusal may concern the requestId itself, which then belongs to another wish.
  const requestId = result.requestId ?? (deliveries.length > 0 ? args.requestId : undefined);
  return {
    type: "request",
    requestId: typeof requestId === "string" ? requestId : undefined,
    intentCodes: deliveries.flatMap(({ intentCode }) => intentCode ?? []),
  };
}
