import type { ComponentChildren } from "preact";

/** Omits entries without a value. */
export function DefinitionList({ entries }: { entries: [label: string, value: ComponentChildren][] }) {
  const presentEntries = entries.filter(([, value]) => value);
  if (presentEntries.length === 0) return null;
  return (
    <dl class="definition-list">
      {presentEntries.map(([label, value]) => (
        <div key={label}>
          <dt>{label}: </dt>
          <dd>
            <bdi>{value}</bdi>
          </dd>
        </div>
      ))}
    </dl>
  );
}
