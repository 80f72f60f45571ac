import type { Answer } from "./prompt.ts";

// Also used in browsers, so this module imports only types.

export const MAX_SELECTION_COUNT = 5;

/** The distinct URLs in `answer.url` and `answer.urls`. */
export function listSelectedUrls({ url, urls }: Pick<Answer, "url" | "urls">): string[] {
  return [...new Set([url ?? [], urls ?? []].flat())];
}
