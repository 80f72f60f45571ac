import type { Entry, ListedServer } from "../../../schemas/json/generated/registry.ts";
import type { Snapshot } from "../../services/interfaces.ts";
import { Badge, Notice, OutageNotice, Time } from "./components.tsx";
import {
  type EntryFilter,
  type Facet,
  filterEntries,
  listFacetValues,
  parseEntryFilter,
  sortMatchingValuesFirst,
} from "./entry-filter.ts";
import { FilterForm, FilterSelect, type SelectOption } from "./filter-form.tsx";
import { formatCount, getCountryName, getLanguageName } from "./labels.ts";
import type { Page } from "./layout.tsx";
import { Pagination, paginate } from "./pagination.tsx";
import { getHostPath, paths } from "./paths.ts";

// Every holder gets the same space in the list, however long its descriptor is.
const MAX_SHOWN_VALUE_COUNT = 3;

interface FacetField {
  facet: Facet;
  label: string;
  formatValue(value: string): string;
}

const DECLARED_FIELDS: FacetField[] = [
  { facet: "country", label: "Country", formatValue: getCountryName },
  { facet: "category", label: "Category", formatValue: String },
  { facet: "language", label: "Language", formatValue: getLanguageName },
];
const FILTER_FIELDS: FacetField[] = [...DECLARED_FIELDS, { facet: "status", label: "Status", formatValue: String }];

export function buildHoldersPage(snapshot: Snapshot, query: URLSearchParams, isOutageSuspected = false): Page {
  const content = (
    <>
      <p>
        Holders take a person's wish from their agent, such as a used estate car in Žilina, and look for offers. The
        list is in the order of their host names. It is no ranking and no recommendation.
      </p>
      {isOutageSuspected && <OutageNotice />}
      {snapshot.notReadyReason ? (
        <Notice severity="warning">There is no list yet. {snapshot.notReadyReason}</Notice>
      ) : (
        <HolderList snapshot={snapshot} query={query} />
      )}
    </>
  );
  return { title: "Holders", content };
}

function HolderList({ snapshot, query }: { snapshot: Snapshot; query: URLSearchParams }) {
  const { entries, generatedAt, attribution } = snapshot;
  if (entries.length === 0) {
    return (
      <Notice severity="neutral">
        No holder is listed yet. <a href={paths.getListed}>Get listed</a>
      </Notice>
    );
  }
  const filter = parseEntryFilter(query);
  const matches = filterEntries(entries, filter);
  const page = paginate(matches, query);
  return (
    <>
      <FilterForm searchLabel="Host or operator" query={query}>
        {FILTER_FIELDS.map((field) => (
          <FilterSelect
            key={field.facet}
            label={field.label}
            selected={filter[field.facet]}
            options={listOptions(entries, field)}
          />
        ))}
      </FilterForm>
      <p class="muted small">
        {matches.length < entries.length && `${matches.length.toLocaleString("en")} of `}
        {formatCount(entries.length, "holder")}, as of <Time at={generatedAt} />. Operators' names are their own claims.
      </p>
      {matches.length > 0 ? (
        <ul class="rows">
          {page.items.map((entry) => (
            <HolderRow key={entry.id} entry={entry} filter={filter} />
          ))}
        </ul>
      ) : (
        <Notice severity="neutral">
          No holder fits. <a href={paths.holders}>Show all holders</a>
        </Notice>
      )}
      <Pagination page={page} query={query} />
      <p class="muted small attribution">Attribution: {attribution}</p>
    </>
  );
}

function listOptions(entries: readonly Entry[], { facet, formatValue }: FacetField): SelectOption[] {
  return listFacetValues(entries, facet)
    .map((value) => ({ value, label: formatValue(value) }))
    .sort((a, b) => a.label.localeCompare(b.label, "en"));
}

function HolderRow({ entry: { id, declared, servers }, filter }: { entry: Entry; filter: EntryFilter }) {
  return (
    <li class="holder">
      <div>
        <h2>
          <a href={getHostPath(id)}>{id}</a>
        </h2>
        <bdi>{declared.operator.name}</bdi>
      </div>
      <div>
        {servers.map((server) => (
          <div key={server.declared.url} class="space-between">
            <span class="muted small">
              {DECLARED_FIELDS.map((field) => formatValues(server, field, filter)).join(" · ")}
            </span>
            <Badge value={server.observed.status} />
          </div>
        ))}
      </div>
    </li>
  );
}

function formatValues(server: ListedServer, { facet, formatValue }: FacetField, filter: EntryFilter): string {
  const values = sortMatchingValuesFirst(server, facet, filter);
  const shownValues = values.slice(0, MAX_SHOWN_VALUE_COUNT).map(formatValue).join(", ");
  const hiddenCount = values.length - MAX_SHOWN_VALUE_COUNT;
  return hiddenCount > 0 ? `${shownValues} and ${hiddenCount} more` : shownValues;
}
