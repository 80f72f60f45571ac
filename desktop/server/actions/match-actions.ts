import type { Resolver } from "../../../resolver/types.ts";
import { SECOND } from "../../../schemas/rules/limits.ts";
import type { MatchActions } from "../../api/actions.ts";
import type { Inbox } from "../inbox.ts";
import { paginate } from "../paginate.ts";
import type { ViewMapper } from "../view-mapper.ts";
import type { WishCache } from "../wish-cache.ts";

const POLL_TIMEOUT_MS = 20 * SECOND;

interface MatchActionDependencies {
  resolver: Pick<Resolver, "listSavedMatches" | "pollMatches" | "markMatchesRead">;
  viewMapper: Pick<ViewMapper, "toMatchView">;
  wishCache: Pick<WishCache, "getGroup">;
  inbox: Pick<Inbox, "refreshCounts">;
}

export function createMatchActions({ resolver, viewMapper, wishCache, inbox }: MatchActionDependencies): MatchActions {
  return {
    async listMatches({ wishId, pageIndex = 0 }) {
      const group = wishId === undefined ? undefined : await wishCache.getGroup(wishId);
      const recordIds = group && [...group.records, ...group.previousRecords].map(({ id }) => id);
      const matches = await resolver.listSavedMatches({ recordIds });
      return paginate(matches, pageIndex, ({ id, match, holder, wish, matchedAt, isRead }) => {
        return {
          ...viewMapper.toMatchView(match),
          id,
          host: holder.host,
          statement: wish.statement,
          matchedAt,
          isRead,
        };
      });
    },

    async pollMatches({ wishId }) {
      const group = wishId === undefined ? undefined : await wishCache.getGroup(wishId);
      const intentCodes = group?.records.flatMap((record) => (record.state === "published" ? record.intentCode : []));
      const polls = await resolver.pollMatches({ intentCodes, timeoutMs: POLL_TIMEOUT_MS });
      const errorsByHost = new Map(
        polls.flatMap(({ holder, error }) => (error ? [[holder.host, error] as const] : [])),
      );
      return {
        failures: [...errorsByHost].map(([host, error]) => ({ host, error })),
        incompleteHosts: [...new Set(polls.flatMap(({ holder, more }) => (more ? holder.host : [])))],
      };
    },

    async markMatchesRead({ ids }) {
      await resolver.markMatchesRead(ids);
      await inbox.refreshCounts();
    },
  };
}
