import { Fragment } from "preact";

const PAGE_SIZE = 50;

export interface ResultPage<Item> {
  items: Item[];
  pageNumber: number;
  pageCount: number;
}

/** Returns the page that `query` requests, clamped to the available range. */
export function paginate<Item>(allItems: readonly Item[], query: URLSearchParams): ResultPage<Item> {
  const pageCount = Math.max(1, Math.ceil(allItems.length / PAGE_SIZE));
  const pageNumber = Math.min(Math.max(1, Number.parseInt(query.get("page") ?? "", 10) || 1), pageCount);
  return { items: allItems.slice((pageNumber - 1) * PAGE_SIZE, pageNumber * PAGE_SIZE), pageNumber, pageCount };
}

/** Links to the first, the last and the adjacent pages, with the other query parameters preserved. */
export function Pagination({ page, query }: { page: ResultPage<unknown>; query: URLSearchParams }) {
  const { pageNumber, pageCount } = page;
  if (pageCount === 1) return null;
  const filterParameters = [...query].filter(([name, value]) => value && name !== "page");
  const getHref = (linkedPageNumber: number): string =>
    `?${new URLSearchParams([...filterParameters, ["page", String(linkedPageNumber)]])}`;
  const candidates = [1, pageNumber - 1, pageNumber, pageNumber + 1, pageCount];
  const linkedPageNumbers = [
    ...new Set(candidates.filter((linkedPageNumber) => linkedPageNumber >= 1 && linkedPageNumber <= pageCount)),
  ];
  return (
    <nav class="pagination" aria-label={`Page ${pageNumber} of ${pageCount}`}>
      {pageNumber > 1 && (
        <a rel="prev" href={getHref(pageNumber - 1)}>
          Previous
        </a>
      )}
      {linkedPageNumbers.map((linkedPageNumber, index) => (
        <Fragment key={linkedPageNumber}>
          {linkedPageNumber - (linkedPageNumbers[index - 1] ?? 0) > 1 && <span class="muted">…</span>}
          <a
            href={getHref(linkedPageNumber)}
            aria-label={`Page ${linkedPageNumber}`}
            aria-current={linkedPageNumber === pageNumber ? "page" : undefined}
          >
            {linkedPageNumber}
          </a>
        </Fragment>
      ))}
      {pageNumber < pageCount && (
        <a rel="next" href={getHref(pageNumber + 1)}>
          Next
        </a>
      )}
    </nav>
  );
}
