import type { Query } from "../../discovery/registry/query.ts";
import type { Holder } from "../../discovery/registry/result.ts";
import type { Confirmation } from "../selection/prompt.ts";
import type { Wish } from "../wish/wish.ts";
import { createDraft, getWishDigest } from "./deduplication.ts";
import type { PersonRecords } from "./intent-database.ts";
import { decideSend } from "./state-machine.ts";

/** `query` and `wish` are already parsed. */
interface WishRequest {
  person?: string;
  query: Query;
  wish: Wish;
}

export interface ConfirmationService {
  /** The `url` of each holder to which `send` requires a confirmed resend. */
  findResendUrls(request: WishRequest & { holders: readonly Holder[] }): Promise<string[]>;
  save(request: WishRequest & { holder: Holder; confirm: readonly Confirmation[] }): Promise<void>;
}

export function createConfirmationService(
  getPersonRecords: (person?: string) => PersonRecords,
  clock: () => number,
): ConfirmationService {
  return {
    async findResendUrls({ person, query, wish, holders }) {
      const { intents, migrate } = getPersonRecords(person);
      const history = (await migrate()) ? await intents.history.read(wish) : [];
      if (history.length === 0) return [];
      return holders
        .filter((holder) => decideSend(history, createDraft(holder, query, wish), clock()).action === "confirm-resend")
        .map(({ url }) => url);
    },

    async save({ person, query, wish, holder, confirm }) {
      if (confirm.length === 0) return;
      const { intents, confirmations, migrate } = getPersonRecords(person);
      const wishDigest = getWishDigest(wish);
      await migrate({ willWrite: true });
      if (confirm.includes("not-phone")) await confirmations.save(`not-phone ${wishDigest}`);
      if (!confirm.includes("resend")) return;
      const decision = decideSend(await intents.history.read(wish), createDraft(holder, query, wish), clock());
      if (decision.action === "confirm-resend") await confirmations.save(`resend ${decision.record.id}`);
    },
  };
}
