import type { HostStatus } from "../../../schemas/json/generated/host-status.ts";
import { isFailingStatus } from "../../domain/status.ts";
import { Badge, Notice, OutageNotice, ProblemSection, Time } from "./components.tsx";
import { HOST_STATE_LABELS, type Severity } from "./labels.ts";

/** A host's state with its time and reason, each server's status, and the findings of the last check. */
export function HostStatusSummary({ status }: { status: HostStatus }) {
  const { state, since, reason, servers, checkedAt, nextCheckAt, outageSuspected, problems, warnings } = status;
  return (
    <>
      {outageSuspected && <OutageNotice />}
      <Notice severity={getSeverity(status)}>
        <p>
          <strong>{HOST_STATE_LABELS[state].description}</strong>
          {since && " since "}
          {since && <Time at={since} />}. {reason}
        </p>
        {servers.map(({ url, status: serverStatus }) => (
          <div key={url} class="space-between server-status">
            <span class="small">{url}</span>
            <Badge value={serverStatus} />
          </div>
        ))}
        {nextCheckAt && (
          <p class="muted small">
            Last check: <Time at={checkedAt} />. Next check: about <Time at={nextCheckAt} />.
          </p>
        )}
      </Notice>
      <ProblemSection heading="What the last check found" problems={problems} severity="error" />
      <ProblemSection heading="Warnings" problems={warnings} severity="neutral">
        <p class="muted small">These do not affect the listing, but they may stop agents from using a server.</p>
      </ProblemSection>
    </>
  );
}

/** Success requires a current check in which a server is active and none failed. */
function getSeverity({ state, servers, outageSuspected }: HostStatus): Severity {
  if (state !== "listed") return HOST_STATE_LABELS[state].severity;
  const statuses = servers.map(({ status }) => status);
  const hasFailure = statuses.some(isFailingStatus);
  return hasFailure || outageSuspected || !statuses.includes("active") ? "warning" : "success";
}
