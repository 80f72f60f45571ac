import fc from "fast-check";
import { expect, it } from "vitest";
import { MAX_SEGMENT_LENGTH, MIN_SEGMENT_LENGTH, splitIntoSegments } from "../../../../mirror/domain/segments.ts";

const createItems = (length) => Array.from({ length }, () => ({}));

it("covers every item in order, and replaces at most four segments for one insertion, replacement or deletion", () => {
  const edits = fc.array(fc.tuple(fc.nat(), fc.nat(1), fc.nat(1)), { maxLength: 20 });
  fc.assert(
    fc.property(fc.nat(3000), edits, (length, editList) => {
      let items = createItems(length);
      let segments = splitIntoSegments(items, []);
      for (const [position, deletedCount, insertedCount] of editList) {
        items = items.toSpliced(position % (items.length + 1), deletedCount, ...createItems(insertedCount));
        const previousSegments = segments;
        segments = splitIntoSegments(items, previousSegments);
        const covered = segments.flat();
        expect(covered.length === items.length && covered.every((item, index) => item === items[index])).toBe(true);
        expect(segments.filter((segment) => !previousSegments.includes(segment)).length).toBeLessThanOrEqual(4);
      }
    }),
    { numRuns: 20 },
  );
});

it.each([
  ["the start", () => 0],
  ["the middle", (length) => length >> 1],
  ["the end", (length) => length],
])("keeps segment lengths within their bounds after many insertions at %s", (_name, getIndex) => {
  let [items, segments] = [[], []];
  for (const item of createItems(1000)) {
    items = items.toSpliced(getIndex(items.length), 0, item);
    segments = splitIntoSegments(items, segments);
  }
  const lengths = segments.map(({ length }) => length);
  expect(Math.min(...lengths.slice(0, -1))).toBeGreaterThanOrEqual(MIN_SEGMENT_LENGTH);
  expect(Math.max(...lengths)).toBeLessThanOrEqual(MAX_SEGMENT_LENGTH);
});
