import type { Signal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Query } from "../../../discovery/registry/query.ts";
import { limits } from "../../../schemas/rules/limits.ts";
import { Field } from "../components/field.tsx";
import { WishDetails } from "../components/wish-summary.tsx";
import { useLocale } from "../i18n/locale.ts";
import { type Draft, getCurrency, hasInvalidLimit, toWish, withCurrency, withLimit } from "./draft.ts";

const DEFAULT_CURRENCIES = ["EUR", "CZK"];

/** The collapsible fields, followed by their parsed values, which remain visible while the fields are collapsed. */
export function OptionalFields({ query, draft }: { query: Query; draft: Signal<Draft> }) {
  const { t } = useLocale();
  const details = useRef<HTMLDetailsElement>(null);
  const limitInput = useRef<HTMLInputElement>(null);
  const { limit, niceToHave, buyBy } = draft.value;
  const currency = getCurrency(draft.value, query);
  const limitError = hasInvalidLimit(draft.value) ? t.browse.invalidAmount : undefined;
  useLayoutEffect(() => limitInput.current?.setCustomValidity(limitError ?? ""), [limitError]);

  // The browser cannot report an invalid control that is hidden.
  const expandDetails = () => details.current?.setAttribute("open", "");

  return (
    <div class="stack gap-small">
      <details ref={details} onInvalidCapture={expandDetails}>
        <summary>{t.browse.optional}</summary>
        <div class="field-grid optional-fields">
          <Field
            label={t.wish.hiddenLimit}
            error={limitError}
            value={limit}
            onChange={(text) => (draft.value = withLimit(draft.value, text, query))}
          >
            {(controlProps) => <input {...controlProps} ref={limitInput} inputMode="decimal" />}
          </Field>
          <Field
            label={t.browse.currency}
            value={currency}
            onChange={(code) => (draft.value = withCurrency(draft.value, code))}
          >
            {(controlProps) => (
              <select {...controlProps}>
                {[...new Set([...DEFAULT_CURRENCIES, currency])].map((code) => (
                  <option key={code}>{code}</option>
                ))}
              </select>
            )}
          </Field>
          <Field
            label={t.wish.niceToHave}
            value={niceToHave}
            onChange={(text) => (draft.value = { ...draft.value, niceToHave: text })}
          >
            {(controlProps) => <input {...controlProps} maxLength={limits.holderTextLength} />}
          </Field>
          <Field
            label={t.wish.buyBy}
            value={buyBy}
            onChange={(date) => (draft.value = { ...draft.value, buyBy: date })}
          >
            {(controlProps) => <input {...controlProps} type="date" max="9999-12-31" />}
          </Field>
        </div>
      </details>
      <WishDetails wish={toWish(draft.value, query)} />
    </div>
  );
}
