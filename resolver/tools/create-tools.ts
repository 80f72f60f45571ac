import { IstoError } from "../../schemas/rules/errors.ts";
import { limits, SECOND } from "../../schemas/rules/limits.ts";
import { isObject } from "../../schemas/rules/shape.ts";
import { quoteText } from "../../schemas/rules/text.ts";
import { raceWithSignal } from "../../util/single-flight.ts";
import { createMissingPersonError } from "../require-person.ts";
import type { Resolver } from "../types.ts";
import { getToolDefinitions } from "./definitions.ts";
import { createDirectCalls, type DirectCallDependencies } from "./direct-calls.ts";
import { INSTRUCTIONS } from "./instructions.ts";
import { parseArguments } from "./parse-arguments.ts";
import { createCannotAskResult } from "./results/cannot-ask-result.ts";
import { addFinishedDeliveries } from "./results/deliveries-result.ts";
import { createErrorResult } from "./results/error-results.ts";
import { createWaitingResult } from "./results/selection-results.ts";
import type { CallContext, CallToolOptions, ToolReply, ToolResult, Tools, ToolsOptions } from "./types.ts";
import { createWishCalls, type WishCallDependencies } from "./wish-calls.ts";

/** For reading the finished deliveries after `responseTimeoutMs` has elapsed. */
const LOOKUP_TIMEOUT_MS = SECOND / 2;

/** The tool definitions and their handlers, independent of any transport. One instance serves any number of people. */
export function createTools(
  resolver: DirectCallDependencies & WishCallDependencies & Pick<Resolver, "hasDefaultPerson">,
  options: ToolsOptions = {},
): Tools {
  const { responseTimeoutMs = limits.toolResponseTimeoutMs } = options;
  const definitions = getToolDefinitions({ hasWindow: options.openWindow !== undefined });
  const directCalls = createDirectCalls(resolver, { ...options, responseTimeoutMs });
  const wishCalls = createWishCalls(resolver, options);

  /** Equal calls share one operation and its result, which is safe only if they come from the same person. */
  function assertPerson(operationName: string, { scope }: CallContext): void {
    if (!("person" in scope || resolver.hasDefaultPerson)) throw createMissingPersonError(operationName);
  }

  /** Converts a timeout to outcome `waiting`, and any other failure except an abort to an error result. */
  async function respondWithTimeout<Reply extends ToolReply>(
    callOptions: CallToolOptions,
    handleCall: (context: CallContext) => Promise<Reply>,
  ): Promise<Reply | { result: ToolResult }> {
    const { signal, chooser, person } = callOptions;
    const scope = "person" in callOptions ? { person } : {};
    signal?.throwIfAborted();
    const timeoutController = new AbortController();
    const timer = setTimeout(() => timeoutController.abort(), responseTimeoutMs);
    const context: CallContext = { scope, signal, chooser, timeoutSignal: timeoutController.signal, pending: {} };
    try {
      return await raceWithSignal(handleCall(context), timeoutController.signal);
    } catch (error) {
      signal?.throwIfAborted();
      if (!timeoutController.signal.aborted) return { result: createErrorResult(error) };
      const { requestId, query } = context.pending;
      const result = createWaitingResult(requestId, query && options.formatSelectionAdvice?.(query));
      if (requestId === undefined) return { result };
      const lookup = raceWithSignal(resolver.findIntents(requestId, scope), AbortSignal.timeout(LOOKUP_TIMEOUT_MS));
      const records = (await lookup.catch(() => [])).map((record) => ({ ...record, repeated: false }));
      return { result: addFinishedDeliveries(result, records, requestId) };
    } finally {
      clearTimeout(timer);
    }
  }

  return {
    definitions,
    instructions: INSTRUCTIONS,
    async callTool(name, input = {}, callOptions = {}) {
      const definition = definitions.find((candidate) => candidate.name === name);
      if (!definition) throw new IstoError("input", `Unknown tool ${quoteText(String(name))}.`);
      return respondWithTimeout(callOptions, async (context): Promise<ToolReply> => {
        if (name !== "registry_find_holders") assertPerson(name, context);
        const args = parseArguments(definition.inputSchema, input);
        if (name === "intent_publish_intent") return wishCalls.handleCall("publish", args, context);
        if (name === "intent_search_offers") return wishCalls.handleCall("search", args, context);
        return { result: await directCalls.handleCall(name, args, context) };
      });
    },
    answerPrompt: (prompt, answer, callOptions = {}) =>
      respondWithTimeout(callOptions, async (context) => {
        assertPerson("answerPrompt", context);
        if (!isObject(prompt) || typeof prompt.id !== "string") {
          throw new IstoError("input", "prompt must be the object that callTool returned, or { id } with its id.");
        }
        return { result: await wishCalls.answerPrompt(prompt, answer, context) };
      }),
    abandonPrompt: (prompt, callOptions = {}) =>
      respondWithTimeout(callOptions, async ({ scope }) => {
        await resolver.cancelPrompt(prompt.id, scope);
        return { result: createCannotAskResult(prompt, options.formatSelectionAdvice?.(prompt.query)) };
      }),
    async close() {
      await Promise.all([directCalls.close(), wishCalls.close()]);
    },
  };
}
