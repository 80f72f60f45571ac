import type { Signal } from "@preact/signals";
import type { Query } from "../../../discovery/registry/query.ts";
import { limits } from "../../../schemas/rules/limits.ts";
import { Field } from "../components/field.tsx";
import { useLocale } from "../i18n/locale.ts";
import type { Draft } from "./draft.ts";
import { OptionalFields } from "./optional-fields.tsx";

export function WishFields({ query, draft }: { query: Query; draft: Signal<Draft> }) {
  const { browse } = useLocale().t;
  return (
    <>
      <Field
        label={browse.statement}
        hint={browse.hint}
        value={draft.value.statement}
        onChange={(statement) => (draft.value = { ...draft.value, statement })}
      >
        {(controlProps) => <textarea {...controlProps} required rows={2} maxLength={limits.holderTextLength} />}
      </Field>
      <OptionalFields query={query} draft={draft} />
    </>
  );
}
