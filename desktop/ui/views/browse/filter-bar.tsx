import type { FilterValues } from "../../../api/types.ts";
import { Field } from "../../components/field.tsx";
import { useLocale } from "../../i18n/locale.ts";
import { filters } from "./browse-state.ts";

export function FilterBar({ values }: { values: FilterValues }) {
  const { t, language, formatCountry, formatCategory, formatLanguage } = useLocale();

  function renderFilter(name: keyof FilterValues, formatValue: (value: string) => string, placeholder: string) {
    const selectedValue = filters.value[name];
    // The selected value still filters after the registry stops offering it, so it must remain visible.
    const options = [...new Set([...values[name], selectedValue])]
      .filter(Boolean)
      .map((value) => ({ value, label: formatValue(value) }))
      .sort((a, b) => a.label.localeCompare(b.label, language));
    return (
      <Field
        label={t.browse[name]}
        value={selectedValue}
        onChange={(value) => (filters.value = { ...filters.value, [name]: value })}
      >
        {(controlProps) => (
          <select {...controlProps}>
            <option value="">{placeholder}</option>
            {options.map(({ value, label }) => (
              <option key={value} value={value}>
                {label}
              </option>
            ))}
          </select>
        )}
      </Field>
    );
  }

  return (
    <div class="field-grid">
      {renderFilter("country", formatCountry, t.browse.selectPlaceholder)}
      {renderFilter("category", formatCategory, t.browse.selectPlaceholder)}
      {renderFilter("language", formatLanguage, t.browse.any)}
    </div>
  );
}
