import { setTimeout as sleep } from "node:timers/promises";
import { LRUCache } from "lru-cache";
import { IstoError } from "../../../schemas/rules/errors.ts";
import { limits, SECOND } from "../../../schemas/rules/limits.ts";
import { raceWithSignal } from "../../../util/single-flight.ts";
import type { Chooser } from "../../selection/prompt.ts";
import { createWaitingResult } from "../../tools/results/selection-results.ts";
import type { ToolResult, Tools } from "../../tools/types.ts";
import type { Resolver } from "../../types.ts";
import { toCallToolResult } from "../call-tool-result.ts";
import type { ToolCall, ToolCallResponse, ToolService } from "../types.ts";
import type { PromptAssignments } from "./prompt-assignments.ts";

/** The stored prompt is polled, because its answer may arrive at another instance. */
const POLL_INTERVAL_MS = SECOND / 2;

export interface PromptRouterDependencies {
  resolver: Pick<Resolver, "getPromptState">;
  tools: Tools;
  assignments: PromptAssignments;
  appChooser?: Chooser;
  /** Asks in the form or the browser. */
  handleFallbackCall: ToolService["handleCall"];
  responseTimeoutMs: number;
}

/** Handles a publish or a search for a host with MCP Apps: the desktop app asks, else the view, else the fallback. */
export function createPromptRouter(dependencies: PromptRouterDependencies): ToolService["handleCall"] {
  const { resolver, tools, assignments, appChooser, handleFallbackCall, responseTimeoutMs } = dependencies;
  /** The offered prompts whose result the model has not received, by the call that caused them. */
  const promptIdsByCall = new LRUCache<string, string>({ ttl: limits.promptTtlMs, ttlAutopurge: true });
  const getCallKey = ({ scope, name, args }: ToolCall): string =>
    JSON.stringify([scope.person, name, Object.entries({ ...args, requestId: undefined }).sort()]);
  const addRequestId = (call: ToolCall, requestId: string): ToolCall => ({
    ...call,
    args: { ...call.args, requestId },
  });

  /** A desktop app that starts later must not take a prompt from the view. */
  const chooser: Chooser | undefined =
    appChooser &&
    (async (prompt, options) => {
      if (await assignments.isOffered(prompt.id)) throw new IstoError("unavailable", "The view has this prompt.");
      return appChooser(prompt, options);
    });

  const callTool = ({ name, args, scope, signal }: ToolCall) =>
    tools.callTool(name, args, { ...scope, signal, chooser });

  /** Resolves to undefined if `timeoutSignal` aborts first. */
  async function waitForResult(call: ToolCall, promptId: string, timeoutSignal: AbortSignal) {
    const signal = AbortSignal.any([call.signal, timeoutSignal]);
    try {
      while ((await resolver.getPromptState(promptId, call.scope))?.state === "open") {
        await sleep(POLL_INTERVAL_MS, undefined, { signal });
      }
      return (await raceWithSignal(callTool(addRequestId(call, promptId)), signal)).result;
    } catch (error) {
      if (timeoutSignal.aborted) return undefined;
      throw error;
    }
  }

  async function routeCall(call: ToolCall): Promise<ToolCallResponse> {
    const timeoutSignal = AbortSignal.timeout(responseTimeoutMs);
    const existingPromptId = call.args.requestId || promptIdsByCall.get(getCallKey(call));
    const existingState =
      typeof existingPromptId === "string" ? await resolver.getPromptState(existingPromptId, call.scope) : undefined;
    if (existingState?.state === "open" && (await assignments.claimForFallback(existingState.prompt.id))) {
      return handleFallbackCall(call);
    }
    // `tools` returned the result to the view, so it would treat equal arguments as a new request.
    const { prompt, result } = await callTool(
      existingState?.state === "answered" ? addRequestId(call, existingState.id) : call,
    );
    if (!prompt) return toCallToolResult(result);

    promptIdsByCall.set(getCallKey(call), prompt.id);
    // A host passes the result to the view only when the call has ended, so the first call must not wait.
    const isFirstOffer = await assignments.offerToView(prompt.id);
    const finalResult = isFirstOffer ? undefined : await waitForResult(call, prompt.id, timeoutSignal);
    return toCallToolResult(finalResult ?? createOfferResult(prompt.id));
  }

  return async (call) => {
    const response = await (call.requestState === undefined ? routeCall(call) : handleFallbackCall(call));
    const { outcome = "waiting" } = (response.structuredContent ?? {}) as Partial<ToolResult>;
    if (outcome !== "waiting") promptIdsByCall.delete(getCallKey(call));
    return response;
  };
}

function createOfferResult(requestId: string): ToolResult {
  return {
    ...createWaitingResult(requestId),
    message: "The person chooses in the view in this chat, which then shows them the outcome.",
    next: "Ask the person to choose there, and end your turn. You can't choose for them. To read the outcome later, or if they see no view, call this tool again with the same arguments and this requestId.",
  };
}
