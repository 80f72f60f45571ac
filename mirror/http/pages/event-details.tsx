import type { EntryField, FieldChange } from "../../domain/entry-diff.ts";
import { REMOVAL_REASONS } from "../../domain/host-status.ts";
import { isFailingStatus } from "../../domain/status.ts";
import type { TimelineEvent } from "../../services/timeline/load-timeline.ts";
import { DefinitionList } from "./components.tsx";
import { BADGE_LABELS, getCountryName, getLanguageName, type Severity } from "./labels.ts";
import { VerdictDetails } from "./verdict-details.tsx";

const FIELD_LABELS: Record<EntryField, string> = {
  name: "Operator",
  contact: "Contact",
  url: "Server",
  status: "Status",
  binding: "Binding",
  profiles: "Profiles",
  countries: "Countries",
  categories: "Categories",
  languages: "Languages",
  mcpRegistryName: "MCP Registry name",
  deprecated: "Deprecated",
  tools: "Tools",
};

const REPLACED_FIELDS: EntryField[] = ["name", "contact", "status", "binding"];

const VALUE_FORMATTERS: Partial<Record<EntryField, (value: string) => string>> = {
  countries: (code) => `${getCountryName(code)} (${code})`,
  languages: (code) => `${getLanguageName(code)} (${code})`,
};

/** The title contains no third party's text, because feed readers differ in how they escape titles. */
export function getEventLabel(event: TimelineEvent): { title: string; severity: Severity } {
  switch (event.type) {
    case "listed":
      return { title: "Listed", severity: "success" };
    case "reinstated":
      return { title: "Listed again", severity: "success" };
    case "withdrawn":
      return { title: "Withdrawn", severity: "neutral" };
    case "removed":
      return { title: "Removed", severity: "warning" };
    case "changed":
      return getChangeLabel(event.changes ?? []);
    case "verdict": {
      if (!event.report) return { title: "Verdict", severity: "neutral" };
      const { verdict, reason } = event.report;
      const severity = verdict === "differs" && reason ? "neutral" : BADGE_LABELS[verdict].severity;
      return { title: `Verdict: ${verdict}`, severity };
    }
  }
}

function getChangeLabel(changes: FieldChange[]): { title: string; severity: Severity } {
  const statusChanges = changes.filter(({ field, removed }) => field === "status" && removed.length > 0);
  const statuses = [...new Set(statusChanges.flatMap(({ added }) => added))];
  if (statuses.length === 0) return { title: "Changed", severity: "neutral" };
  const hasFailure = statuses.some(isFailingStatus);
  return { title: `Server now ${statuses.join(", ")}`, severity: hasFailure ? "warning" : "neutral" };
}

/** The body of an event, for the pages and the feeds. */
export function EventDetails({ event }: { event: TimelineEvent }) {
  switch (event.type) {
    case "listed":
    case "reinstated":
      if (!event.entry) return <DeletedDetails />;
      return (
        <p>
          Declared operator: <bdi>{event.entry.declared.operator.name}</bdi>
        </p>
      );
    case "withdrawn":
      return <p>The holder withdrew its listing.</p>;
    case "removed":
      if (event.removalClass) return <p>{REMOVAL_REASONS[event.removalClass]}</p>;
      return event.isByOperator ? <DeletedDetails /> : <p>It is no longer in this registry's list.</p>;
    case "changed":
      if (!event.changes) return <DeletedDetails />;
      return event.changes.length > 0 ? <ChangeList changes={event.changes} /> : <p>No value was added or removed.</p>;
    case "verdict": {
      if (!event.report) return <DeletedDetails />;
      return (
        <>
          <p>{BADGE_LABELS[event.report.verdict].description}</p>
          <VerdictDetails report={event.report} />
        </>
      );
    }
  }
}

function DeletedDetails() {
  return <p class="muted">The details have been deleted.</p>;
}

function ChangeList({ changes }: { changes: FieldChange[] }) {
  return (
    <>
      {changes.map(({ field, serverUrl, removed, added }) => {
        const formatValues = (values: string[]) => values.map(VALUE_FORMATTERS[field] ?? String).join(", ");
        const [removedLabel, addedLabel] = REPLACED_FIELDS.includes(field)
          ? (["Before", "After"] as const)
          : (["Removed", "Added"] as const);
        const items = {
          [removedLabel]: removed.length > 0 && <del dir="auto">{formatValues(removed)}</del>,
          [addedLabel]: added.length > 0 && <ins dir="auto">{formatValues(added)}</ins>,
        };
        return (
          <div key={`${field} ${serverUrl} ${removed} ${added}`} class="difference">
            <p class="small">
              <strong>{FIELD_LABELS[field]}</strong>
              {serverUrl && ` of ${serverUrl}`}
            </p>
            <DefinitionList layout="diff" items={items} />
          </div>
        );
      })}
    </>
  );
}
