/** Yields `items` in batches of `batchSize`, returning to the event loop between batches. Also runs in browsers. */
export async function* iterateInBatches<Item>(items: readonly Item[], batchSize = 1000): AsyncGenerator<Item[]> {
  for (let start = 0; start < items.length; start += batchSize) {
    if (start > 0) await new Promise((resolve) => setTimeout(resolve));
    yield items.slice(start, start + batchSize);
  }
}
