import { Refusal } from "../../../resolver/intents/refusal.ts";
import type { Resolver } from "../../../resolver/types.ts";
import type { IntentActions } from "../../api/actions.ts";
import type { IntentView } from "../../api/types.ts";
import type { Inbox } from "../inbox.ts";
import type { PromptQueue } from "../prompts/prompt-queue.ts";
import type { ViewMapper } from "../view-mapper.ts";
import { withdrawIntent } from "../withdraw-intent.ts";
import { filterConsentLinkHolders, getListedHolder } from "./holder-lookup.ts";

interface IntentActionDependencies {
  resolver: Resolver;
  viewMapper: ViewMapper;
  promptQueue: Pick<PromptQueue, "trackRetry">;
  inbox: Pick<Inbox, "pollAndNotify">;
  onStatusChange(): void;
}

/** The actions on one wish at one holder. */
export function createIntentActions(dependencies: IntentActionDependencies): IntentActions {
  const { resolver, viewMapper, promptQueue, inbox, onStatusChange } = dependencies;

  async function readIntent(id: string): Promise<IntentView | undefined> {
    const record = await resolver.getIntentRecord(id);
    return record && viewMapper.toIntentView(record);
  }

  return {
    async refreshIntent({ id }) {
      const previous = await readIntent(id);
      if (!previous?.intentCode) return { intent: previous, isStale: false };
      const reply = await resolver.getIntent(previous.intentCode).catch(() => undefined);
      const intent = await readIntent(id);
      if (intent?.status !== previous.status) {
        onStatusChange();
        // The person has just consented, and the next background poll may be 15 minutes away.
        if (intent?.status === "active") void inbox.pollAndNotify({ intentCodes: [previous.intentCode] });
      }
      return { intent, isStale: !reply };
    },

    async retryIntent({ id }) {
      const record = await resolver.getIntentRecord(id);
      if (!record) throw new Refusal("unknown-code", `No intent record has the id ${id}.`);
      const { query, wish, requestIds } = record;
      return promptQueue.trackRetry(record, async () => {
        const holder = getListedHolder(filterConsentLinkHolders(await resolver.find(query)), record.holder);
        return viewMapper.toDelivery(await resolver.send(holder, query, wish, { requestId: requestIds.at(-1) }));
      });
    },

    withdrawIntent: ({ intentCode }) => withdrawIntent(resolver, intentCode),
  };
}
