import pLimit from "p-limit";

/** A durable write mostly waits for the disk or the database, so concurrent writes increase throughput. */
const MAX_CONCURRENT_WRITE_COUNT = 8;

/** Runs a store operation for each item. The results are in the order of `items`. */
export function mapRecords<Item, Result>(
  items: Iterable<Item>,
  operation: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  return pLimit(MAX_CONCURRENT_WRITE_COUNT).map(items, operation);
}
