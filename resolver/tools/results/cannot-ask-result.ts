import type { Prompt } from "../../selection/prompt.ts";
import { createAmbiguousNumberRefusal } from "../../wish/wish.ts";
import type { ToolResult } from "../types.ts";
import { createErrorResult } from "./error-results.ts";
import { joinSentences } from "./next-steps.ts";
import { takePage } from "./pagination.ts";
import { createUnknownResult } from "./publish-result.ts";

/** The result for a prompt that could not be shown to the person. */
export function createCannotAskResult(prompt: Prompt, selectionAdvice?: string): ToolResult {
  const { rows, ambiguousNumbers, resendUrls } = prompt;
  // A stated preference confirms neither a number nor a resend, so `selectionAdvice` would not help in these two cases.
  if (ambiguousNumbers?.length) return createErrorResult(createAmbiguousNumberRefusal(ambiguousNumbers));
  const recipient = rows.flatMap(({ options }) => options).find(({ url }) => resendUrls?.includes(url));
  if (recipient) {
    const { host, operator, url } = recipient;
    return { ...createUnknownResult(host), holder: { host, operator, url }, repeated: true };
  }

  const header = {
    outcome: "cannot-ask",
    message: "Nothing was sent: only the person may choose a holder, and no prompt could be shown to them.",
    next: joinSentences(
      "Show the person these holders alike, with host, operator and warnings: the order is random, and a listing is no certification.",
      selectionAdvice,
      // These always need a prompt, so a stated preference alone would not help.
      prompt.replaces && "A preference applies only without replaces; withdraw the old wish afterwards.",
      prompt.deferredWishId &&
        `A preference applies only once the deferred wish ${prompt.deferredWishId} is withdrawn.`,
    ),
  };
  // Every domain's first server precedes any domain's second, so that extra entries do not fill the page.
  const holders = [
    ...rows.flatMap(({ options }) => options.slice(0, 1)),
    ...rows.flatMap(({ options }) => options.slice(1)),
  ];
  const { items, fields } = takePage({ header, items: holders, startIndex: 0, formatCursor: String });
  return {
    ...header,
    next: joinSentences(header.next, fields.nextCursor && "This is a random sample: registry_find_holders lists all."),
    holders: items,
    totalCount: fields.totalCount,
  };
}
