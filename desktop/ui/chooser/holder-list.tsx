import { useMemo } from "preact/hooks";
import type { PromptRow } from "../../../resolver/selection/prompt.ts";
import { useLocale } from "../i18n/locale.ts";
import { HolderGroup, HolderOption } from "./holder-option.tsx";
import { filterOptions, searchRows } from "./search-rows.ts";
import type { SelectionState } from "./selection-state.ts";

const MIN_SEARCHABLE_COUNT = 8;
const PAGE_SIZE = 250;

interface HolderListProps {
  rows: PromptRow[];
  state: SelectionState;
  /** With 1 the options are radio buttons, and otherwise checkboxes. */
  maxCount: number;
}

/** §7.2: uniform rows in the given order, with no preselection. A search or a page limit never hides a selected option. */
export function HolderList({ rows, state, maxCount }: HolderListProps) {
  const { t } = useLocale();
  const { searchText, pageCount } = state;
  const matchingRows = useMemo(() => searchRows(rows, searchText.value), [rows, searchText.value]);
  const pagedRows = matchingRows.slice(0, pageCount.value * PAGE_SIZE);
  const pagedOptions = new Set(pagedRows.flatMap((row) => row.options));
  const visibleRows = filterOptions(rows, (option) => pagedOptions.has(option) || state.isSelected(option));
  const [visibleCount, totalCount] = [countOptions(visibleRows), countOptions(rows)];
  const groupedDomains = new Set(rows.flatMap(({ domain, options }) => (options.length > 1 ? [domain] : [])));

  return (
    <fieldset class="stack gap-small">
      <legend class="visually-hidden">{t.holders.legend}</legend>
      {totalCount >= MIN_SEARCHABLE_COUNT && (
        <input
          type="search"
          value={searchText.value}
          aria-label={t.holders.search(totalCount)}
          placeholder={t.holders.search(totalCount)}
          onInput={({ currentTarget }) => (searchText.value = currentTarget.value)}
          // Enter would submit the form.
          onKeyDown={(event) => event.key === "Enter" && event.preventDefault()}
        />
      )}
      <div class="row space-between muted">
        <p>{t.holders.notice}</p>
        <p role="status">{visibleCount < totalCount && t.holders.shownCount(visibleCount, totalCount)}</p>
      </div>
      <div class="list">
        {visibleRows.map((row) =>
          row.options[0] && row.options.length === 1 ? (
            <HolderOption
              key={row.domain}
              option={row.options[0]}
              state={state}
              maxCount={maxCount}
              showUrl={groupedDomains.has(row.domain)}
            />
          ) : (
            <HolderGroup key={row.domain} row={row} state={state} maxCount={maxCount} />
          ),
        )}
        {matchingRows.length === 0 && <p class="list-item muted">{t.holders.noneFound}</p>}
      </div>
      {pagedRows.length < matchingRows.length && (
        <button type="button" onClick={() => pageCount.value++}>
          {t.holders.more}
        </button>
      )}
    </fieldset>
  );
}

function countOptions(rows: PromptRow[]): number {
  return rows.reduce((count, { options }) => count + options.length, 0);
}
