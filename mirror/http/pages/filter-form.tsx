import type { ComponentChildren } from "preact";

export interface SelectOption {
  value: string;
  label: string;
}

/** A GET form with a search box, so a filter is part of the page's URL. */
export function FilterForm(props: { searchLabel: string; query: URLSearchParams; children: ComponentChildren }) {
  return (
    <search>
      <form class="filters">
        <label>
          {props.searchLabel}
          <input type="search" name="q" value={props.query.get("q") ?? ""} autocapitalize="none" />
        </label>
        {props.children}
        <button type="submit">Filter</button>
      </form>
    </search>
  );
}

export function FilterSelect(props: { label: string; selected: string | undefined; options: SelectOption[] }) {
  const { label, selected, options } = props;
  // An active filter is always shown, even if no entry has its value.
  const isMissing = selected && !options.some(({ value }) => value === selected);
  const allOptions = [
    { value: "", label: "Any" },
    ...(isMissing ? [{ value: selected, label: selected }] : []),
    ...options,
  ];
  return (
    <label>
      {label}
      <select name={label.toLowerCase()}>
        {allOptions.map((option) => (
          <option key={option.value} value={option.value} selected={option.value === selected}>
            {option.label}
          </option>
        ))}
      </select>
    </label>
  );
}
