import type { Query } from "../../../discovery/registry/query.ts";
import type { Prompt } from "../../../resolver/selection/prompt.ts";
import type { PromptOptions, Resolver } from "../../../resolver/types.ts";
import { toSelectionError } from "../actions/holder-lookup.ts";
import { toApiError } from "../api-error.ts";
import type { PromptQueue } from "./prompt-queue.ts";

interface LocalPrompterDependencies {
  resolver: Resolver;
  promptQueue: Pick<PromptQueue, "enqueue" | "reportError">;
  closeSignal: AbortSignal;
  onSent(): void;
}

/** Resolves when the prompt is displayed. The wish is sent later, if the person answers it. */
export type OpenLocalPrompt = (query: Query, options: Pick<PromptOptions, "wish" | "replaces">) => Promise<void>;

/** For the prompts that the person starts in the window. This process then has the role of the proxy. */
export function createLocalPrompter(dependencies: LocalPrompterDependencies): OpenLocalPrompt {
  const { resolver, promptQueue, closeSignal, onSent } = dependencies;

  async function promptAndSend(prompt: Prompt): Promise<void> {
    const controller = new AbortController();
    const expiryTimer = setTimeout(() => controller.abort(), Date.parse(prompt.expiresAt) - Date.now()).unref();
    const signal = AbortSignal.any([controller.signal, closeSignal]);
    try {
      const answer = await promptQueue.enqueue(prompt, signal, { isLocal: true });
      clearTimeout(expiryTimer);
      if (!answer) return;
      const resolution = await resolver.finish(prompt, answer, { verify: false });
      if (resolution.outcome !== "chosen" || !resolution.request) throw toSelectionError(resolution);
      const { query, wish, replaces } = resolution.request;
      await resolver.sendToHolders(resolution.holders, query, wish, { requestId: prompt.id, replaces });
      onSent();
    } catch (error) {
      promptQueue.reportError(prompt.id, toApiError(error));
    } finally {
      controller.abort();
      // Removes the wish's text from a prompt that is still open.
      await resolver.cancelPrompt(prompt.id).catch(() => {});
    }
  }

  return async (query, options) => {
    const step = await resolver.begin(query, { ...options, multiple: true, verify: false });
    if (step.outcome !== "ask") throw toSelectionError(step);
    void promptAndSend(step.prompt);
  };
}
