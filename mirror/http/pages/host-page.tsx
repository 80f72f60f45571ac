import type { Entry, ListedServer } from "../../../schemas/json/generated/registry.ts";
import { getDescriptorUrl } from "../../../schemas/rules/protocol.ts";
import type { HostDetails } from "../../services/moderation/host-status-service.ts";
import type { Timeline } from "../../services/timeline/load-timeline.ts";
import { Badge, DefinitionList, Time } from "./components.tsx";
import { buildErrorPage } from "./error-page.tsx";
import { HistoryStrip } from "./history-strip.tsx";
import { HostStatusSummary } from "./host-status-summary.tsx";
import { BADGE_LABELS, getCountryName, getLanguageName } from "./labels.ts";
import type { Page } from "./layout.tsx";
import { getFeedPath } from "./paths.ts";
import { TimelineSection } from "./timeline-section.tsx";
import { ComparedFields, VerdictBadge, VerdictDetails } from "./verdict-details.tsx";

const MCP_REGISTRY_LABELS = {
  match: "lists this URL under that name",
  mismatch: "lists another URL under that name",
  absent: "does not know that name",
};

export function buildHostPage(
  { status, entry, report, days }: HostDetails,
  timeline: Timeline | undefined,
  comparedFields?: string[],
): Page {
  if (status.state === "unknown" && !days && !timeline?.events.length)
    return buildErrorPage(404, `${status.host} is not listed here.`);
  const content = (
    <>
      <HostStatusSummary status={status} />
      {report && (
        <section>
          <h2>Upstream and us</h2>
          <div class="card">
            <p>
              <VerdictBadge report={report} /> {BADGE_LABELS[report.verdict].description}
            </p>
            <VerdictDetails report={report} />
          </div>
          <ComparedFields fields={comparedFields} />
        </section>
      )}
      {days && <HistoryStrip days={days} />}
      {entry && <EntryDetails {...entry} />}
      <TimelineSection timeline={timeline} host={status.host} />
    </>
  );
  return { title: status.host, content, feedPath: getFeedPath(status.host) };
}

function EntryDetails({ id, declared: { operator }, servers }: Entry) {
  const descriptorLink = (
    <a href={getDescriptorUrl(id)} rel="nofollow">
      {getDescriptorUrl(id)}
    </a>
  );
  return (
    <>
      <h2>Operator</h2>
      <div class="card">
        <DeclaredHeading />
        <DefinitionList
          items={{ Name: <bdi>{operator.name}</bdi>, Contact: operator.contact, Descriptor: descriptorLink }}
        />
      </div>
      <h2>{servers.length === 1 ? "Server" : "Servers"}</h2>
      {servers.map((server) => (
        <ServerDetails key={server.declared.url} {...server} />
      ))}
    </>
  );
}

/** §3: declared and observed fields are shown separately. */
function ServerDetails({ declared, observed }: ListedServer) {
  const declaredItems = {
    URL: declared.url,
    Binding: declared.binding,
    Profiles: declared.profiles.join(", "),
    Countries: declared.countries.map(getCountryName).join(", "),
    Categories: declared.categories.join(", "),
    Languages: declared.languages.map(getLanguageName).join(", "),
    "MCP Registry": declared.mcpRegistryName,
    Deprecated: declared.deprecated && "yes",
  };
  const observedItems = {
    Status: <Badge value={observed.status} />,
    Problem: observed.problem,
    Checked: <Time at={observed.checkedAt} />,
    "Last passed": <Time at={observed.lastOkAt} />,
    "Server name": observed.serverName,
    Tools: observed.tools?.length && <code class="multiline">{observed.tools.join("\n")}</code>,
    "MCP Registry": observed.mcpRegistry && MCP_REGISTRY_LABELS[observed.mcpRegistry],
  };
  return (
    <div class="card two-columns">
      <section>
        <DeclaredHeading />
        <DefinitionList items={declaredItems} />
      </section>
      <section>
        <h3>Observed</h3>
        <p class="muted small">What this registry saw itself.</p>
        <DefinitionList items={observedItems} />
      </section>
    </div>
  );
}

function DeclaredHeading() {
  return (
    <>
      <h3>Declared</h3>
      <p class="muted small">The holder's own claim, which nobody has verified.</p>
    </>
  );
}
