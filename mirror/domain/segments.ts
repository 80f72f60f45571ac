/** Consecutive items of a list. */
export type Segment<Item> = readonly Item[];

export const MAX_SEGMENT_LENGTH = 256;
/** Without a minimum, each insertion would leave a segment of one item behind. */
export const MIN_SEGMENT_LENGTH = 64;

/**
 * Splits `items` into segments, and returns the same array for each of `previousSegments` whose items are unchanged.
 * A result that is cached by segment therefore needs recomputing only around a change. Items are compared by identity.
 */
export function splitIntoSegments<Item>(
  items: readonly Item[],
  previousSegments: Iterable<Segment<Item>>,
): Segment<Item>[] {
  const segmentsByFirstItem = new Map(Array.from(previousSegments, (segment) => [segment[0], segment]));

  function findUnchangedSegment(start: number): Segment<Item> | undefined {
    const segment = segmentsByFirstItem.get(items[start]) ?? [];
    const isUnchanged = segment.every((item, offset) => item === items[start + offset]);
    return isUnchanged && segment.length >= MIN_SEGMENT_LENGTH ? segment : undefined;
  }

  function splitChangedItems(start: number): Segment<Item>[] {
    let end = start + MIN_SEGMENT_LENGTH;
    while (end < items.length && !findUnchangedSegment(end)) end++;
    return splitEvenly(items.slice(start, end));
  }

  const segments: Segment<Item>[] = [];
  for (let start = 0; start < items.length; ) {
    const unchangedSegment = findUnchangedSegment(start);
    for (const segment of unchangedSegment ? [unchangedSegment] : splitChangedItems(start)) {
      segments.push(segment);
      start += segment.length;
    }
  }
  return segments;
}

function splitEvenly<Item>(items: Item[]): Segment<Item>[] {
  const segmentCount = Math.ceil(items.length / MAX_SEGMENT_LENGTH);
  const getStart = (index: number): number => Math.floor((index * items.length) / segmentCount);
  return Array.from({ length: segmentCount }, (_, index) => items.slice(getStart(index), getStart(index + 1)));
}
