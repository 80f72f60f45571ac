import type { HostReport, PeerReport, Report } from "../../../schemas/json/generated/report.ts";
import { VERDICTS } from "../../../schemas/rules/protocol.ts";
import { DefinitionList, Legend, Notice, Time } from "./components.tsx";
import { FilterForm, FilterSelect } from "./filter-form.tsx";
import { formatCount } from "./labels.ts";
import type { Page } from "./layout.tsx";
import { Pagination, paginate } from "./pagination.tsx";
import { getHostPath } from "./paths.ts";
import { buildSearchText, matchesSearchTerms, parseSearchTerms } from "./search-terms.ts";
import { ComparedFields, VerdictBadge, VerdictDetails } from "./verdict-details.tsx";

export function buildVerdictsPage({ upstream, peers, hosts, comparedFields }: Report, query: URLSearchParams): Page {
  const selectedVerdict = query.get("verdict")?.trim().toLowerCase();
  const hostsByVerdict = groupByVerdict(hosts, parseSearchTerms(query));
  const matches = selectedVerdict
    ? (hostsByVerdict.get(selectedVerdict) ?? [])
    : ([] as HostReport[]).concat(...hostsByVerdict.values());
  const options = [...hostsByVerdict].map(([value, { length }]) => ({ value, label: `${value} (${length})` }));
  const page = paginate(matches, query);
  const content = (
    <>
      <p>
        This mirror takes only host names from its upstream. It checks each holder itself, publishes what it saw, and
        shows here where upstream says otherwise. The same is in <a href="/report.json">report.json</a>.
      </p>
      {upstream && <SourceNotice label="Upstream" source={upstream} />}
      {upstream?.logFindings?.map(({ recordedAt, description }) => (
        <Notice key={recordedAt + description} severity="error">
          <DefinitionList items={{ "Upstream's log": description, Recorded: <Time at={recordedAt} /> }} />
        </Notice>
      ))}
      {peers.map((peer) => (
        <SourceNotice key={peer.url} label="Peer" source={peer} />
      ))}
      <FilterForm searchLabel="Host" query={query}>
        <FilterSelect label="Verdict" selected={selectedVerdict} options={options} />
      </FilterForm>
      <p class="muted small">{formatCount(matches.length, "host")}, the disputed ones first.</p>
      {matches.length > 0 && (
        <ul class="rows">
          {page.items.map((report) => (
            <HostRow key={report.id} report={report} />
          ))}
        </ul>
      )}
      <Pagination page={page} query={query} />
      <h2>What the verdicts mean</h2>
      <ComparedFields fields={comparedFields} />
      <Legend values={VERDICTS} />
    </>
  );
  return { title: "Verdicts", content };
}

/** The groups are in the order of VERDICTS, which has the disputes first. */
function groupByVerdict(hosts: HostReport[], searchTerms: string[]): Map<string, HostReport[]> {
  const hostsByVerdict = new Map<string, HostReport[]>(VERDICTS.map((verdict) => [verdict, []]));
  for (const report of hosts) {
    if (matchesSearchTerms(buildSearchText(report.id), searchTerms)) hostsByVerdict.get(report.verdict)?.push(report);
  }
  return hostsByVerdict;
}

function SourceNotice({ label, source: { url, fetchedAt, problem } }: { label: string; source: PeerReport }) {
  return (
    <Notice severity={problem ? "error" : "neutral"}>
      <DefinitionList items={{ [label]: url, "Last read": <Time at={fetchedAt} />, Problem: problem }} />
    </Notice>
  );
}

function HostRow({ report }: { report: HostReport }) {
  return (
    <li>
      <div class="space-between">
        <h2>
          <a href={getHostPath(report.id)}>{report.id}</a>
        </h2>
        <VerdictBadge report={report} />
      </div>
      <VerdictDetails report={report} />
    </li>
  );
}
