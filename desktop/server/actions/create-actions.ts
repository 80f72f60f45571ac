import type { Resolver } from "../../../resolver/types.ts";
import type { Actions } from "../../api/actions.ts";
import type { DesktopFlags } from "../flags.ts";
import type { Inbox } from "../inbox.ts";
import { createLocalPrompter } from "../prompts/local-prompter.ts";
import type { PromptQueue } from "../prompts/prompt-queue.ts";
import type { ViewMapper } from "../view-mapper.ts";
import { createWishCache } from "../wish-cache.ts";
import { createBrowseActions } from "./browse-actions.ts";
import { createIntentActions } from "./intent-actions.ts";
import { createMatchActions } from "./match-actions.ts";
import { createSettingsActions } from "./settings-actions.ts";
import { createWishActions } from "./wish-actions.ts";

/** After one of these, the cached wishes and the inbox counts are outdated, even if it failed. */
const MUTATING_ACTION_NAMES = [
  "sendWish",
  "retryIntent",
  "withdrawIntent",
  "renewWish",
  "deleteWish",
  "deleteDeferredWish",
  "pollMatches",
  "eraseData",
] satisfies (keyof Actions)[];

interface ActionDependencies {
  resolver: Resolver;
  flags: DesktopFlags;
  viewMapper: ViewMapper;
  promptQueue: PromptQueue;
  inbox: Inbox;
  closeSignal: AbortSignal;
}

export function createActions(dependencies: ActionDependencies): Actions {
  const { resolver, flags, viewMapper, promptQueue, inbox } = dependencies;
  const wishCache = createWishCache(resolver);

  function invalidateViews(): void {
    wishCache.invalidate();
    void inbox.refreshCounts();
  }

  const openLocalPrompt = createLocalPrompter({ ...dependencies, onSent: invalidateViews });
  const actions: Actions = {
    answerPrompt: async ({ id, answer }) => promptQueue.answer(id, answer),
    dismissPrompt: async ({ id }) => promptQueue.dismiss(id),
    exportData: () => resolver.exportData(),
    eraseData({ withdraw }) {
      promptQueue.clear();
      return resolver.eraseData({ withdraw });
    },
    ...createIntentActions({ ...dependencies, onStatusChange: wishCache.invalidate }),
    ...createWishActions({ ...dependencies, wishCache, openLocalPrompt }),
    ...createMatchActions({ ...dependencies, wishCache }),
    ...createBrowseActions(resolver, viewMapper),
    ...createSettingsActions(resolver, flags),
  };
  const mutatingActions = MUTATING_ACTION_NAMES.map((name) => [
    name,
    (input: never) => actions[name](input).finally(invalidateViews),
  ]);
  return { ...actions, ...Object.fromEntries(mutatingActions) };
}
