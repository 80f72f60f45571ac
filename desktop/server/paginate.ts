import type { Page } from "../api/types.ts";

const PAGE_SIZE = 20;

/** An index past the end selects the last page, because items may have been deleted. */
export function paginate<Item, View>(items: Item[], requestedIndex: number, toView: (item: Item) => View): Page<View> {
  const pageCount = Math.ceil(items.length / PAGE_SIZE);
  const pageIndex = Math.max(0, Math.min(requestedIndex, pageCount - 1));
  return { items: items.slice(pageIndex * PAGE_SIZE, (pageIndex + 1) * PAGE_SIZE).map(toView), pageIndex, pageCount };
}
