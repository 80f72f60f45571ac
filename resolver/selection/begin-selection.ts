import { parseQuery, type Query } from "../../discovery/registry/query.ts";
import type { Found } from "../../discovery/registry/result.ts";
import { IstoError } from "../../schemas/rules/errors.ts";
import { limits } from "../../schemas/rules/limits.ts";
import { isDeferredWishId } from "../intents/deferred-wish.ts";
import { findAmbiguousNumbers, parseWish } from "../wish/wish.ts";
import { MAX_SELECTION_COUNT } from "./answer.ts";
import { buildMatchCriteria } from "./build-match-criteria.ts";
import type { SelectionDependencies } from "./dependencies.ts";
import { findPreferredHolder, listPreferredIdentities } from "./preference.ts";
import type { Prompt } from "./prompt.ts";
import { listRequiredConfirmations } from "./required-confirmations.ts";
import type { ChosenResolution, PromptOptions, PromptRequired, Resolution } from "./types.ts";
import { verifySelection } from "./verify-selection.ts";

/** §7.2: returns the configured or remembered holder, or stores a prompt for the person. */
export async function beginSelection(
  dependencies: SelectionDependencies,
  rawQuery: Query,
  options: PromptOptions,
): Promise<Resolution | PromptRequired> {
  const { findHolders, getPreferences, prompts, confirmations, storedWishes, verifier, clock } = dependencies;
  const { person, signal, askAgain, replaces, promptId = crypto.randomUUID() } = options;
  if (typeof promptId !== "string" || !promptId) throw new IstoError("input", "promptId must be a non-empty string.");
  const query = parseQuery(rawQuery);
  const wish = options.wish && (await parseWish(options.wish, query, clock()));
  const purpose = options.purpose ?? (wish ? "publish" : "choose");
  if (replaces !== undefined && purpose !== "publish")
    throw new IstoError("input", "replaces requires a wish to publish.");
  const replacedDeferredId = isDeferredWishId(replaces) ? replaces : undefined;
  const previous =
    replaces === undefined || replacedDeferredId ? undefined : await storedWishes.getCopies(person, replaces);
  const maxSelectionCount = (options.multiple ?? previous) && purpose !== "search" ? MAX_SELECTION_COUNT : 1;
  const [result] = await Promise.all([findHolders(buildMatchCriteria(query, purpose), signal), prompts.sweep()]);
  if (result.outcome !== "found") return result;

  const previousHolders =
    previous?.copies.flatMap(({ holder }) => findPreferredHolder(holder, result.holders) ?? []) ?? [];
  const holders = previousHolders.length > 0 && !askAgain ? previousHolders : result.holders;
  const ambiguousNumbers = wish ? await findAmbiguousNumbers(wish, query.country) : [];
  const resendUrls =
    wish && purpose === "publish" ? await confirmations.findResendUrls({ person, query, wish, holders }) : [];
  const deferredWishId =
    replacedDeferredId ??
    (wish && purpose === "publish" ? await storedWishes.findDeferredId(person, query, wish) : undefined);
  // The person must see a changed wish, and a deferred one may be months old.
  const requiresReview = previous !== undefined || deferredWishId !== undefined;
  const existing = requiresReview
    ? undefined
    : await findExistingSelection(dependencies, query, result, maxSelectionCount, options);
  // A preference selects holders. It does not confirm anything.
  const urls = existing?.holders.map(({ url }) => url);
  if (existing && listRequiredConfirmations({ ambiguousNumbers, resendUrls }, urls).length === 0) {
    return verifySelection(verifier, existing.holders, existing.how, query, options);
  }

  // Loaded on first use, because the public suffix list would delay the start of the proxy.
  const { buildPromptRows } = await import("./prompt-rows.ts");
  const prompt: Prompt = {
    id: promptId,
    query,
    purpose,
    ...(wish && { wish }),
    ...(ambiguousNumbers.length > 0 && { ambiguousNumbers }),
    ...(resendUrls.length > 0 && { resendUrls }),
    ...(deferredWishId && { deferredWishId }),
    ...(previous && {
      replaces: {
        intentCode: previous.record.intentCode,
        wish: previous.record.wish,
        urls: previousHolders.map(({ url }) => url),
      },
    }),
    // A wish can reach more than MAX_SELECTION_COUNT holders through several prompts.
    ...(maxSelectionCount > 1 && { maxSelectionCount: Math.max(maxSelectionCount, previousHolders.length) }),
    rows: buildPromptRows(holders, clock()),
    canRemember: getPreferences(person) !== undefined,
    expiresAt: new Date(clock() + limits.promptTtlMs).toISOString(),
  };
  signal?.throwIfAborted();
  await prompts.create(prompt, person);
  return { outcome: "ask", prompt };
}

async function findExistingSelection(
  { getPreferences, verifier }: SelectionDependencies,
  query: Query,
  { holders, registry }: Found,
  maxSelectionCount: number,
  { person, askAgain }: PromptOptions,
): Promise<Pick<ChosenResolution, "holders" | "how"> | undefined> {
  if (registry === null && holders.length === 1) return { holders, how: "configured" };
  const preference = askAgain ? undefined : await getPreferences(person)?.get(query);
  if (!preference || preference.suspendedAt) return undefined;
  const identities = listPreferredIdentities(preference).slice(0, maxSelectionCount);
  const usableHolders = identities
    .flatMap((identity) => findPreferredHolder(identity, holders) ?? [])
    .filter((holder) => !verifier.hasFailed(holder));
  return usableHolders.length === identities.length ? { holders: usableHolders, how: "remembered" } : undefined;
}
