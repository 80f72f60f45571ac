import type { HostReport } from "../../../schemas/json/generated/report.ts";
import { Badge, DefinitionList, Time } from "./components.tsx";

/** A difference that has a `reason` may be nobody's fault, so it is not shown as an error. */
export function VerdictBadge({ report: { verdict, reason } }: { report: HostReport }) {
  return <Badge value={verdict} severity={verdict === "differs" && reason ? "neutral" : undefined} />;
}

/** The reason, and upstream's value beside the observed one for every difference. */
export function VerdictDetails({ report }: { report: Omit<HostReport, "id" | "since"> & { since?: string } }) {
  const { since, reason, removalClass, differences } = report;
  return (
    <>
      {removalClass && (
        <p>
          Upstream's reason for the removal: <strong>{removalClass}</strong>
        </p>
      )}
      {reason && <p>{reason}</p>}
      {since && (
        <p class="muted small">
          Since <Time at={since} />.
        </p>
      )}
      {differences.map(({ field, upstream, observed, differingItemsOnly }) => (
        <div key={field} class="difference">
          <h3 class="small">{field.replace(/^servers\[(.*)\]\.(\w+)$/, "$2 of $1")}</h3>
          <DefinitionList
            layout="comparison"
            items={{
              [differingItemsOnly ? "Only upstream has" : "Upstream says"]: formatValue(upstream),
              [differingItemsOnly ? "Only we saw" : "We saw"]: formatValue(observed),
            }}
          />
        </div>
      ))}
    </>
  );
}

export function ComparedFields({ fields = [] }: { fields: string[] | undefined }) {
  if (fields.length === 0) return null;
  const listNames = (prefix: string): string =>
    fields.flatMap((field) => (field.startsWith(prefix) ? field.slice(prefix.length) : [])).join(", ");
  const topLevelNames = fields.filter((field) => !field.startsWith("servers.")).join(", ");
  return (
    <p class="muted small">
      What we compare: {topLevelNames}; and of each server {listNames("servers.")}. Nothing else is compared.
    </p>
  );
}

function formatValue(value: unknown): string {
  return [value].flat().join(", ") || "nothing";
}
