import type { Page } from "../../api/types.ts";
import { useLocale } from "../i18n/locale.ts";

export function Pagination({ page, onSelect }: { page: Page<unknown>; onSelect(pageIndex: number): void }) {
  const { pagination } = useLocale().t;
  const { pageIndex, pageCount } = page;
  if (pageCount < 2) return null;
  const renderButton = (label: string, targetIndex: number) => {
    const isOutOfRange = targetIndex < 0 || targetIndex >= pageCount;
    return (
      <button type="button" aria-disabled={isOutOfRange} onClick={() => isOutOfRange || onSelect(targetIndex)}>
        {label}
      </button>
    );
  };
  return (
    <div class="row space-between">
      {renderButton(pagination.newer, pageIndex - 1)}
      <p class="muted" role="status">
        {pagination.position(pageIndex + 1, pageCount)}
      </p>
      {renderButton(pagination.older, pageIndex + 1)}
    </div>
  );
}
