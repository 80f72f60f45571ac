import { setImmediate, setTimeout } from "node:timers/promises";

interface BatchOptions {
  maxBatchSize: number;
  /** How long items are collected after a batch that was not full. By default, one turn of the event loop. */
  delayMs?: number;
}

interface PendingWrite<Item, Result> {
  item: Item;
  resolve(result: Result): void;
  reject(error: unknown): void;
}

/**
 * Returns a function that queues one item and resolves to its result. `writeBatch` receives up to `maxBatchSize`
 * items, one batch at a time, and returns their results in order. If it rejects, every item of that batch fails.
 */
export function createBatchWriter<Item, Result>(
  { maxBatchSize, delayMs }: BatchOptions,
  writeBatch: (items: Item[]) => Promise<Result[]>,
): (item: Item) => Promise<Result> {
  const queue: PendingWrite<Item, Result>[] = [];
  let isDraining = false;

  async function drainQueue(): Promise<void> {
    isDraining = true;
    await setImmediate();
    while (queue.length > 0) {
      const batch = queue.splice(0, maxBatchSize);
      try {
        const results = await writeBatch(batch.map(({ item }) => item));
        for (const [index, { resolve }] of batch.entries()) resolve(results[index] as Result);
      } catch (error) {
        for (const { reject } of batch) reject(error);
      }
      await (delayMs && batch.length < maxBatchSize ? setTimeout(delayMs) : setImmediate());
    }
    isDraining = false;
  }

  return (item) =>
    new Promise((resolve, reject) => {
      queue.push({ item, resolve, reject });
      if (!isDraining) void drainQueue();
    });
}
