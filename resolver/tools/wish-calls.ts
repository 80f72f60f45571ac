import { randomUUID } from "node:crypto";
import { LRUCache } from "lru-cache";
import { limits } from "../../schemas/rules/limits.ts";
import type { Answer } from "../selection/prompt.ts";
import type { Resolver } from "../types.ts";
import { createOperationTable } from "./operation-table.ts";
import { createArgumentError, isBareContinuation, readString } from "./parse-arguments.ts";
import { readPublishResult, type WishCall } from "./read-publish-result.ts";
import { createErrorResult } from "./results/error-results.ts";
import { getSearchPage, parseSearchCursor } from "./results/holder-results.ts";
import { createCancelledResult } from "./results/selection-results.ts";
import type { CallContext, ToolArguments, ToolPrompt, ToolReply, ToolResult, ToolsOptions } from "./types.ts";
import { assertSameRequest, parseWishRequest, type WishPurpose, type WishRequest } from "./wish-request.ts";
import { createWishSteps, type StepContext, type WishStepDependencies } from "./wish-steps.ts";

export type WishCallDependencies = WishStepDependencies & Pick<Resolver, "findIntents">;

export interface WishCalls {
  handleCall(purpose: WishPurpose, args: ToolArguments, context: CallContext): Promise<ToolReply>;
  answerPrompt(
    prompt: Pick<ToolPrompt, "id" | "limit">,
    answer: Answer | undefined,
    context: CallContext,
  ): Promise<ToolResult>;
  close(): Promise<void>;
}

/**
 * The publish and search tools. A request can outlive its call, so a later call continues it: by `requestId` in any
 * process that shares the store, or in this process by equal arguments, until its result has been returned.
 */
export function createWishCalls(resolver: WishCallDependencies, options: ToolsOptions): WishCalls {
  const steps = createWishSteps(resolver, options);
  const operations = createOperationTable<WishRequest | undefined, ToolReply>(limits.promptTtlMs);
  const requestIdsByArguments = new LRUCache<string, string>({ ttl: 2 * limits.promptTtlMs, ttlAutopurge: true });
  const getKey = ({ scope }: CallContext, value: unknown): string => JSON.stringify([scope.person, value]);

  function startOperation(
    requestId: string,
    request: WishRequest | undefined,
    context: CallContext,
    run: (stepContext: StepContext) => Promise<ToolReply>,
  ): Promise<ToolReply> {
    const { scope, chooser } = context;
    const operation = operations.start(getKey(context, requestId), request, (signal) =>
      run({ scope, chooser, requestId, signal }).catch((error) => ({
        result: error?.name === "AbortError" ? createCancelledResult("cancelled-by-agent") : createErrorResult(error),
      })),
    );
    return operation.wait(context);
  }

  async function handleCall(purpose: WishPurpose, args: ToolArguments, context: CallContext): Promise<ToolReply> {
    const cursor = readString(args, "cursor");
    if (cursor !== undefined) return { result: await getRetainedSearchPage(cursor, context) };

    const request = isBareContinuation(args) ? undefined : await parseWishRequest(purpose, args);
    context.signal?.throwIfAborted();
    context.pending.query = request?.query;
    const explicitId = readString(args, "requestId");
    const previousId = explicitId ?? findJoinableRequestId(request, context);
    if (previousId !== undefined) {
      context.pending.requestId = previousId;
      if (explicitId === undefined && (await steps.cancelIfSuperseded(previousId, context.scope))) {
        operations.get(getKey(context, previousId))?.abort();
      } else {
        const reply = await continueRequest(previousId, { ...context, purpose, request });
        if (reply) return collectReply(previousId, reply, context);
      }
    }
    if (!request) throw createArgumentError("no request with this requestId is open; pass the first call's arguments");
    const requestId = randomUUID();
    context.pending.requestId = requestId;
    requestIdsByArguments.set(getKey(context, request), requestId);
    const reply = await startOperation(requestId, request, context, (stepContext) =>
      steps.beginRequest(request, stepContext),
    );
    return collectReply(requestId, reply, context);
  }

  function findJoinableRequestId(request: WishRequest | undefined, context: CallContext): string | undefined {
    const requestId = requestIdsByArguments.get(getKey(context, request));
    return operations.get(getKey(context, requestId))?.isAborted === false ? requestId : undefined;
  }

  /** Resolves to undefined if there is nothing to continue. */
  async function continueRequest(requestId: string, call: WishCall): Promise<ToolReply | undefined> {
    const { purpose, request, scope } = call;
    const operation = operations.get(getKey(call, requestId));
    if (operation?.input) assertSameRequest(purpose, request, operation.input);
    if (operation?.isRunning) return operation.wait(call);

    const retainedResult = (await operation?.wait(call))?.result;
    const result = (await readPublishResult(resolver, requestId, retainedResult, call)) ?? retainedResult;
    if (result) return { result };

    const stored = await resolver.getPromptState(requestId, scope);
    if (operations.get(getKey(call, requestId)) !== operation) return continueRequest(requestId, call);
    if (!stored) return undefined;
    assertSameRequest(purpose, request, stored.state === "open" ? stored.prompt : stored);
    if (stored.state === "open") {
      const original = operation?.input ?? request;
      const prompt = { ...stored.prompt, ...(original?.limit && { limit: original.limit }) };
      call.pending.query = prompt.query;
      if (!call.chooser) return { prompt };
      return startOperation(requestId, original, call, (stepContext) => steps.askPerson(prompt, stepContext));
    }
    // The person did not decline these prompts, and no outcome is stored, so a call with the wish starts again.
    if (stored.state === "answered" || (request && stored.state === "cancelled-by-agent")) return undefined;
    return { result: createCancelledResult(stored.state, options.formatSelectionAdvice?.(stored.query)) };
  }

  /** After the final result has been returned, equal arguments start a new request. */
  function collectResult(requestId: string, result: ToolResult, context: CallContext): ToolResult {
    const argumentsKey = getKey(context, operations.get(getKey(context, requestId))?.input);
    // A call that timed out has returned `waiting`, and not this result.
    context.timeoutSignal.throwIfAborted();
    if (requestIdsByArguments.get(argumentsKey) === requestId) requestIdsByArguments.delete(argumentsKey);
    return getSearchPage(result, requestId);
  }

  function collectReply(requestId: string, reply: ToolReply, context: CallContext): ToolReply {
    return reply.result ? { result: collectResult(requestId, reply.result, context) } : reply;
  }

  async function getRetainedSearchPage(cursor: string, context: CallContext): Promise<ToolResult> {
    const { requestId, startIndex } = parseSearchCursor(cursor);
    const result = (await operations.get(getKey(context, requestId))?.wait(context))?.result;
    if (!result) throw createArgumentError("cursor has expired; search again without it");
    return getSearchPage(result, requestId, startIndex);
  }

  const answerPrompt: WishCalls["answerPrompt"] = async (prompt, personAnswer, context) => {
    const operation = operations.get(getKey(context, prompt.id));
    const request = { query: operation?.input?.query, limit: prompt.limit ?? operation?.input?.limit };
    const finishPrompt = async (stepContext: StepContext) => ({
      result: await steps.finishRequest(personAnswer, request, stepContext),
    });
    context.pending.requestId = prompt.id;
    const { result } = await (operation?.isRunning
      ? operation.wait(context)
      : startOperation(prompt.id, operation?.input, context, finishPrompt));
    return result ? collectResult(prompt.id, result, context) : answerPrompt(prompt, personAnswer, context);
  };

  return { handleCall, answerPrompt, close: operations.close };
}
