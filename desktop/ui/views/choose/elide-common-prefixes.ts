/** A shared prefix of up to this many words fits in a tab together with the difference. */
const MAX_RETAINED_WORD_COUNT = 2;

/** Replaces the leading words that a text shares with a different one by an ellipsis, so that truncation keeps them apart. */
export function elideCommonPrefixes(texts: string[]): string[] {
  const wordLists = texts.map((text) => text.split(" "));
  return wordLists.map((words) => {
    // findIndex gives -1 for an equal text, which no elision could distinguish.
    const prefixLengths = wordLists.map((other) => words.findIndex((word, index) => word !== other[index]));
    const prefixLength = Math.max(...prefixLengths);
    return prefixLength > MAX_RETAINED_WORD_COUNT ? `…${words.slice(prefixLength - 1).join(" ")}` : words.join(" ");
  });
}
