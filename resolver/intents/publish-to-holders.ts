import { parseQuery, type Query } from "../../discovery/registry/query.ts";
import type { Holder } from "../../discovery/registry/result.ts";
import { getErrorMessage, IstoError } from "../../schemas/rules/errors.ts";
import type { Wish } from "../wish/wish.ts";
import { createDraft, getWishDigest } from "./deduplication.ts";
import { getDeferredWishId, isDeferredWishId } from "./deferred-wish.ts";
import { parseConfirmedWish } from "./parse-confirmed-wish.ts";
import { type PublishContext, publishWish } from "./publish-wish.ts";
import type { AttemptDraft, IntentRecord } from "./record.ts";
import { Refusal } from "./refusal.ts";
import { getWishCopies, linkReplacement } from "./replacement.ts";
import type { SentIntentRecord } from "./types.ts";

export interface PublishRequest {
  holders: readonly Holder[];
  query: Query;
  wish: Wish;
  /** The `intentCode` of the wish that this one replaces. */
  replaces?: string;
}

interface PreparedRequest {
  query: Query;
  wish: Wish;
  /** The copies of the wish that this one replaces. */
  copies: IntentRecord[];
  /** The deferred wishes that are deleted once this one is published. */
  deferredWishIds: string[];
}

/** Publishes a wish at each holder concurrently. Rejects only if it was sent to none of them. */
export async function publishToHolders(context: PublishContext, request: PublishRequest): Promise<SentIntentRecord[]> {
  const { requestId, clock, signal, traceOperation } = context;
  const { holders } = request;
  if (holders.length === 0) throw new IstoError("input", "holders must contain at least one holder.");
  // Awaited inside each operation, so that a refused wish is reported as an event too.
  const preparation = prepareRequest(context, request);
  const results = await Promise.allSettled(
    holders.map(async (holder) =>
      traceOperation(
        { type: "publish", host: holder.host, signal },
        async () => publishCopy(context, holder, await preparation),
        ({ repeated, state }) => (repeated ? "repeated" : state),
      ),
    ),
  );
  const { query, wish } = await preparation;
  if (results.every((result) => result.status === "rejected")) throw results[0]?.reason;
  return holders.map((holder, index) => {
    const result = results[index];
    if (result?.status === "fulfilled") return result.value;
    return createUnsavedFailure(createDraft(holder, query, wish, requestId), result?.reason, clock());
  });
}

async function prepareRequest(context: PublishContext, request: PublishRequest): Promise<PreparedRequest> {
  const { records, requestId, clock } = context;
  const query = parseQuery(request.query);
  const wish = await parseConfirmedWish(records.confirmations, request.wish, query, clock());
  const { replaces } = request;
  const deferredWishIds = [getDeferredWishId(query, wish), replaces].filter(isDeferredWishId);
  const copies =
    replaces === undefined || isDeferredWishId(replaces) ? [] : (await getWishCopies(records, replaces)).copies;
  await records.migrate({ willWrite: true });
  if (requestId) await records.requests.verifyEntry(requestId, getWishDigest(wish));
  return { query, wish, copies, deferredWishIds };
}

async function publishCopy(
  context: PublishContext,
  holder: Holder,
  request: PreparedRequest,
): Promise<SentIntentRecord> {
  const { records } = context;
  const { query, wish, copies, deferredWishIds } = request;
  const sent = await publishWish(context, holder, query, wish);
  try {
    const replaces = copies.length > 0 ? await linkReplacement(records, sent, copies) : [];
    if (sent.state === "published") await Promise.all(deferredWishIds.map(records.deferredWishes.delete));
    return replaces.length > 0 ? { ...sent, replaces } : sent;
  } catch (error) {
    // The caller must get the holder's code even if the store fails.
    return { notSaved: getErrorMessage(error), ...sent };
  }
}

/** For a send that was aborted, or whose claim the store rejected, while another holder's send completed. */
function createUnsavedFailure(draft: AttemptDraft, error: unknown, now: number): SentIntentRecord {
  const reason = `Nothing was sent to ${draft.holder.host}: ${getErrorMessage(error)}`;
  const code = error instanceof Refusal ? error.code : "holder-unreachable";
  const attempt = { ...draft, id: `${getWishDigest(draft.wish)}-0`, createdAt: new Date(now).toISOString() };
  return { ...attempt, state: "failed", sent: false, code, reason, repeated: false };
}
