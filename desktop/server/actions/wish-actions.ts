import type { WishGroup } from "../../../resolver/intents/group-intents.ts";
import { type IntentRecord, isOpen, type PublishedRecord } from "../../../resolver/intents/record.ts";
import { Refusal } from "../../../resolver/intents/refusal.ts";
import type { Resolver } from "../../../resolver/types.ts";
import { foldAccents } from "../../../util/fold-accents.ts";
import type { HolderFailure, WishActions } from "../../api/actions.ts";
import { toApiError } from "../api-error.ts";
import type { Inbox } from "../inbox.ts";
import { paginate } from "../paginate.ts";
import type { OpenLocalPrompt } from "../prompts/local-prompter.ts";
import type { PromptQueue } from "../prompts/prompt-queue.ts";
import type { ViewMapper } from "../view-mapper.ts";
import type { WishCache } from "../wish-cache.ts";
import { withdrawIntent } from "../withdraw-intent.ts";

interface WishActionDependencies {
  resolver: Resolver;
  viewMapper: Pick<ViewMapper, "toIntentView">;
  wishCache: WishCache;
  promptQueue: Pick<PromptQueue, "removeOutcomes">;
  inbox: Pick<Inbox, "checkDeferredWishes">;
  openLocalPrompt: OpenLocalPrompt;
}

/** The actions on a wish with all of its holders. */
export function createWishActions(dependencies: WishActionDependencies): WishActions {
  const { resolver, viewMapper, wishCache, promptQueue, inbox, openLocalPrompt } = dependencies;

  async function deleteRecord({ id }: IntentRecord, shouldWithdraw: boolean): Promise<void> {
    const record = await resolver.getIntentRecord(id);
    if (shouldWithdraw && record?.state === "published" && isOpen(record))
      await withdrawIntent(resolver, record.intentCode);
    await resolver.deleteIntent(id);
    promptQueue.removeOutcomes([id]);
  }

  return {
    async listWishes({ searchText = "", pageIndex = 0 }) {
      const { groups, invalidRecords } = await wishCache.getSnapshot();
      const replacedKeys = listReplacedKeys(groups);
      const page = paginate(searchGroups(groups, searchText), pageIndex, ({ records, previousRecords, ...group }) => ({
        ...group,
        intents: records.map(viewMapper.toIntentView).sort((a, b) => a.host.localeCompare(b.host)),
        hasReplacement: records.some((record) => isOpen(record) && replacedKeys.has(getRecordKey(record))),
        canEdit: records.some(isPublished),
        canRenew: records.some(isRenewable),
      }));
      const deferredWishes = (await resolver.listDeferredWishes())
        .map((deferredWish) => ({ ...deferredWish, isReady: deferredWish.notifiedAt !== undefined }))
        .sort((a, b) => Number(b.isReady) - Number(a.isReady));
      return { page, totalCount: groups.length, deferredWishes, invalidRecords };
    },

    async editWish({ id, wish }) {
      const group = await wishCache.getGroup(id);
      const replaces = getIntentCode(group, isPublished);
      await openLocalPrompt(group.query, { wish: { ...wish, language: group.wish.language }, replaces });
    },

    async renewWish({ id }) {
      await resolver.renewIntent(getIntentCode(await wishCache.getGroup(id), isRenewable));
    },

    async deleteWish({ id, withdraw }) {
      const { records, previousRecords } = await wishCache.getGroup(id);
      const failures: HolderFailure[] = [];
      await Promise.all(
        [...records, ...previousRecords].map((record) =>
          deleteRecord(record, withdraw).catch((error) =>
            failures.push({ host: record.holder.host, error: toApiError(error) }),
          ),
        ),
      );
      return { failures };
    },

    async deferWish({ query, wish }) {
      await resolver.deferWish(query, wish);
      await inbox.checkDeferredWishes();
    },

    async promptForDeferredWish({ id }) {
      const deferredWish = (await resolver.listDeferredWishes()).find((candidate) => candidate.id === id);
      if (!deferredWish) throw new Refusal("unknown-code", `No deferred wish has the id ${id}.`);
      await openLocalPrompt(deferredWish.query, { wish: deferredWish.wish });
    },

    async deleteDeferredWish({ id }) {
      await resolver.deleteDeferredWish(id);
    },
  };
}

function isPublished(record: IntentRecord): record is PublishedRecord {
  return record.state === "published";
}

function isRenewable(record: IntentRecord): boolean {
  return isPublished(record) && record.status !== "withdrawn" && !isOpen(record);
}

function getIntentCode({ id, records }: WishGroup, predicate: (record: IntentRecord) => boolean): string {
  const record = records.filter(isPublished).find(predicate);
  if (!record) throw new Refusal("unknown-code", `The wish ${id} has no record in the required state.`);
  return record.intentCode;
}

function getRecordKey({ id, createdAt }: Pick<IntentRecord, "id" | "createdAt">): string {
  return `${id} ${createdAt}`;
}

/** The keys of the records that an open record replaces. */
function listReplacedKeys(groups: WishGroup[]): Set<string> {
  const openRecords = groups.flatMap(({ records }) => records.filter(isOpen));
  return new Set(openRecords.flatMap(({ replaces = [] }) => replaces.map(getRecordKey)));
}

function searchGroups(groups: WishGroup[], searchText: string): WishGroup[] {
  const terms = foldAccents(searchText).split(/\s+/).filter(Boolean);
  if (terms.length === 0) return groups;
  return groups.filter(({ wish, records }) => {
    const text = foldAccents([wish.statement, wish.niceToHave, ...records.map(({ holder }) => holder.host)].join(" "));
    return terms.every((term) => text.includes(term));
  });
}
