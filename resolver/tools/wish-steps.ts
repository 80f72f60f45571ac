import type { Query } from "../../discovery/registry/query.ts";
import { IstoError } from "../../schemas/rules/errors.ts";
import { limits, SECOND } from "../../schemas/rules/limits.ts";
import { isDeferredWishId } from "../intents/deferred-wish.ts";
import type { Answer, Chooser } from "../selection/prompt.ts";
import { runChooser } from "../selection/run-chooser.ts";
import type { ChosenResolution, Resolver } from "../types.ts";
import { createDeliveriesResult } from "./results/deliveries-result.ts";
import { createSearchResult } from "./results/holder-results.ts";
import {
  joinSentences,
  NEXT_STEP_FOR_DEFERRAL,
  NEXT_STEP_FOR_REPLACEMENT,
  NEXT_STEP_FOR_SECOND_ANSWER,
} from "./results/next-steps.ts";
import {
  createCancelledResult,
  createDeferredResult,
  createNotChosenResult,
  formatRememberedNotice,
} from "./results/selection-results.ts";
import type { CallContext, ToolPrompt, ToolReply, ToolResult, ToolsOptions } from "./types.ts";
import type { WishRequest } from "./wish-request.ts";

/** Timers may fire slightly early, and the stored prompt must have expired by then. */
const EXPIRY_MARGIN_MS = SECOND / 10;

export type WishStepDependencies = Pick<
  Resolver,
  | "begin"
  | "finish"
  | "getPromptState"
  | "cancelPrompt"
  | "preferences"
  | "sendToHolders"
  | "search"
  | "deferWish"
  | "deleteDeferredWish"
>;

export interface StepContext extends Pick<CallContext, "scope" | "chooser"> {
  /** Also the id of the stored prompt. */
  requestId: string;
  signal: AbortSignal;
}

export interface WishSteps {
  beginRequest(request: WishRequest, context: StepContext): Promise<ToolReply>;
  askPerson(prompt: ToolPrompt, context: StepContext): Promise<ToolReply>;
  finishRequest(
    answer: Answer | undefined,
    request: { query?: Query; limit?: number },
    context: StepContext,
  ): Promise<ToolResult>;
  /** Cancels an open prompt if the person has since stated a preference for its query. Resolves to whether it did. */
  cancelIfSuperseded(requestId: string, scope: StepContext["scope"]): Promise<boolean>;
}

/** The steps from a wish to its result. Each continues with the next, and none has a time limit. */
export function createWishSteps(resolver: WishStepDependencies, options: ToolsOptions): WishSteps {
  // `send` and `search` verify the holder themselves, so `begin` and `finish` get `verify: false`.
  async function beginRequest(request: WishRequest, context: StepContext): Promise<ToolReply> {
    const { purpose, query, wish, limit, askAgain, replaces } = request;
    const { scope, signal, requestId: promptId } = context;
    const step = await resolver.begin(query, {
      ...scope,
      signal,
      wish,
      purpose,
      askAgain,
      replaces,
      promptId,
      multiple: true,
      verify: false,
    });
    if (step.outcome === "ask") return askPerson({ ...step.prompt, ...(limit && { limit }) }, context);
    if (step.outcome === "chosen") return { result: await deliverWish(step, request, context) };
    const result = createNotChosenResult(step);
    if (step.outcome !== "no-match" || purpose !== "publish") return { result };
    if (request.defer || isDeferredWishId(replaces)) return { result: await deferWish(request, context) };
    return { result: { ...result, next: joinSentences(result.next, NEXT_STEP_FOR_DEFERRAL) } };
  }

  async function deferWish({ query, wish, replaces }: WishRequest, { scope }: StepContext): Promise<ToolResult> {
    const deferredWish = await resolver.deferWish(query, wish, scope);
    if (isDeferredWishId(replaces) && replaces !== deferredWish.id) await resolver.deleteDeferredWish(replaces, scope);
    return createDeferredResult(deferredWish);
  }

  async function askPerson(prompt: ToolPrompt, context: StepContext): Promise<ToolReply> {
    const { chooser, scope, signal } = context;
    if (!chooser) return { prompt };
    const completion = new AbortController();
    // A store error must not hide a result, and the stored prompt expires by itself.
    const cancelPrompt = () => resolver.cancelPrompt(prompt.id, scope).catch(() => undefined);
    try {
      const answer = await showPrompt(chooser, prompt, AbortSignal.any([signal, completion.signal]));
      if (answer === "not-shown") return { prompt };
      if (answer === "timeout")
        return { result: createCancelledResult("expired", options.formatSelectionAdvice?.(prompt.query)) };
      const result = await finishRequest(answer.value, prompt, context);
      // An answer that reached no holder can leave the prompt open, but no chooser shows it any more.
      if (!result.holder) await cancelPrompt();
      return { result };
    } catch (error) {
      await cancelPrompt();
      throw error;
    } finally {
      completion.abort();
    }
  }

  const finishRequest: WishSteps["finishRequest"] = async (answer, { query, limit }, context) => {
    const { scope, signal, requestId } = context;
    const resolution = await resolver.finish({ id: requestId }, answer, { ...scope, signal, verify: false });
    if (resolution.outcome === "refused" && resolution.promptState === "answered") {
      return { outcome: "refused", message: resolution.message, requestId, next: NEXT_STEP_FOR_SECOND_ANSWER };
    }
    if (resolution.outcome !== "chosen") {
      return createNotChosenResult(resolution, query && options.formatSelectionAdvice?.(query));
    }
    const { request } = resolution;
    if (!request || request.purpose === "choose")
      throw new IstoError("input", "prompt must be one that callTool returned.");
    return deliverWish(resolution, { ...request, purpose: request.purpose, limit }, context);
  };

  async function deliverWish({ holder, holders, how }: ChosenResolution, request: WishRequest, context: StepContext) {
    const { purpose, query, wish, limit, replaces } = request;
    const { scope, signal, requestId } = context;
    const result =
      purpose === "search"
        ? createSearchResult(await resolver.search(holder, query, { ...wish, limit }, { ...scope, signal }))
        : createDeliveriesResult(
            await resolver.sendToHolders(holders, query, wish, { ...scope, signal, requestId, replaces }),
            requestId,
          );
    if (replaces && !isDeferredWishId(replaces)) result.next = joinSentences(result.next, NEXT_STEP_FOR_REPLACEMENT);
    if (how !== "remembered") return result;
    const hosts = holders.map(({ host }) => host);
    return { ...result, remembered: formatRememberedNotice(hosts, options.formatForgetAdvice?.(query)) };
  }

  async function cancelIfSuperseded(requestId: string, scope: StepContext["scope"]): Promise<boolean> {
    const stored = await resolver.getPromptState(requestId, scope);
    if (stored?.state !== "open") return false;
    const { query, expiresAt } = stored.prompt;
    const createdAt = Date.parse(expiresAt) - limits.promptTtlMs;
    const isSuperseded = (await resolver.preferences(scope)).some(
      ({ country, category, since }) =>
        country === query.country && category === query.category && Date.parse(since) > createdAt,
    );
    return isSuperseded && (await resolver.cancelPrompt(requestId, scope))?.state === "cancelled-by-agent";
  }

  return { beginRequest, askPerson, finishRequest, cancelIfSuperseded };
}

async function showPrompt(chooser: Chooser, { limit: _, ...prompt }: ToolPrompt, signal: AbortSignal) {
  // `expiresAt` is on the resolver's clock, which need not be the system's.
  const remainingMs = Date.parse(prompt.expiresAt) - Date.now();
  const timeoutMs = remainingMs > 0 ? Math.min(remainingMs, limits.promptTtlMs) : limits.promptTtlMs;
  try {
    return await runChooser(chooser, prompt, timeoutMs + EXPIRY_MARGIN_MS, signal);
  } catch (error) {
    if (error instanceof IstoError && !signal.aborted) return "not-shown";
    throw error;
  }
}
