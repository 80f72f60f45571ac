/** Returns the lower-case primary subtag of a BCP 47 tag: `sk` for `sk-SK` or `SK_sk`. */
export function getPrimarySubtag(tag: string): string {
  return tag.replace(/[-_].*/, "").toLowerCase();
}
