import { useSignal } from "@preact/signals";
import type { PromptOption, PromptRow, Warning } from "../../../resolver/selection/prompt.ts";
import { sanitizeText } from "../../../schemas/rules/text.ts";
import { useLocale } from "../i18n/locale.ts";
import type { SelectionState } from "./selection-state.ts";

interface HolderOptionProps {
  option: PromptOption;
  state: SelectionState;
  maxCount: number;
  showUrl?: boolean;
}

export function HolderOption({ option, state, maxCount, showUrl }: HolderOptionProps) {
  const { t, formatLanguage, formatRelativeTime } = useLocale();
  const { host, operator, url, languages, checkedAt, warnings } = option;
  const isSelected = state.isSelected(option);
  const isMultiple = maxCount > 1;
  const details = [
    sanitizeText(languages.map(formatLanguage).join(", "), 60),
    checkedAt ? t.holders.checked(formatRelativeTime(checkedAt)) : t.holders.neverChecked,
    showUrl && sanitizeText(url, 100),
  ];

  function toggleOption(): void {
    const otherOptions = isMultiple ? state.selected.value.filter((other) => other.url !== url) : [];
    state.setSelected(isSelected ? otherOptions : [...otherOptions, option]);
  }

  /** By default Enter submits the current selection, which may not include the focused option. */
  function selectOnEnter(event: KeyboardEvent): void {
    if (event.key !== "Enter" || (isSelected && !event.repeat)) return;
    event.preventDefault();
    if (!isSelected) toggleOption();
  }

  return (
    <label class="holder">
      <input
        type={isMultiple ? "checkbox" : "radio"}
        name="holder"
        checked={isSelected}
        disabled={isMultiple && !isSelected && state.selected.value.length >= maxCount}
        onChange={toggleOption}
        onKeyDown={selectOnEnter}
      />
      <span class="holder-text">
        <span class="host">{host}</span>
        <OperatorClaim name={operator} />
        <span class="muted">{details.filter(Boolean).join(" · ")}</span>
        <HolderWarnings warnings={warnings} />
      </span>
    </label>
  );
}

interface HolderGroupProps extends Pick<HolderOptionProps, "state" | "maxCount"> {
  row: PromptRow;
}

/** One registrable domain with several servers. Collapsing it clears a selection inside it. */
export function HolderGroup({ row: { domain, options }, state, maxCount }: HolderGroupProps) {
  const { t } = useLocale();
  const isExpanded = useSignal(false);
  const hasSelection = options.some(state.isSelected);

  function setExpanded(isOpen: boolean): void {
    isExpanded.value = isOpen;
    if (isOpen || !hasSelection) return;
    state.setSelected(state.selected.value.filter(({ url }) => !options.some((option) => option.url === url)));
  }

  return (
    <details
      class="holder-group"
      open={isExpanded.value || hasSelection}
      onToggle={({ currentTarget }) => setExpanded(currentTarget.open)}
    >
      <summary class="holder">
        <span class="holder-text">
          <span class="host">{domain}</span>
          <OperatorClaim name={sanitizeText([...new Set(options.map(({ operator }) => operator))].join(", "))} />
          <span class="muted">{t.holders.optionCount(options.length)}</span>
          <HolderWarnings warnings={[...new Set(options.flatMap(({ warnings }) => warnings))]} />
        </span>
      </summary>
      {options.map((option) => (
        <HolderOption key={option.url} option={option} state={state} maxCount={maxCount} showUrl />
      ))}
    </details>
  );
}

export function OperatorClaim({ name }: { name: string }) {
  return (
    <span class="operator">
      <span class="muted">{useLocale().t.holders.operatorClaim}</span> <bdi>{name}</bdi>
    </span>
  );
}

function HolderWarnings({ warnings }: { warnings: Warning[] }) {
  const { t } = useLocale();
  return warnings.map((warning) => (
    <span key={warning} class="warning">
      {t.holders.warnings[warning]}
    </span>
  ));
}
