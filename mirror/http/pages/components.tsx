import { type ComponentChildren, Fragment } from "preact";
import type { Status } from "../../../schemas/json/generated/registry.ts";
import type { Verdict } from "../../../schemas/json/generated/report.ts";
import type { ReportedProblem } from "../../../schemas/json/generated/submit-reply.ts";
import { BADGE_LABELS, type Severity } from "./labels.ts";

export function Badge({ value, severity }: { value: Status | Verdict; severity?: Severity | undefined }) {
  return <span class={`badge ${severity ?? BADGE_LABELS[value].severity}`}>{value}</span>;
}

export function Time({ at }: { at: string | number | null | undefined }) {
  if (at === null || at === undefined) return <>never</>;
  const isoTime = new Date(at).toISOString();
  return <time dateTime={isoTime}>{`${isoTime.slice(0, 10)} ${isoTime.slice(11, 16)} UTC`}</time>;
}

export function Notice({ severity, children }: { severity: Severity; children: ComponentChildren }) {
  return <div class={`card notice ${severity}`}>{children}</div>;
}

export function OutageNotice() {
  return (
    <Notice severity="warning">
      We can't reach any holder at the moment, so our own network may be down. Statuses stay as they were until it is
      back.
    </Notice>
  );
}

/** Omits an item with a falsy value. */
export function DefinitionList({
  items,
  layout = "definitions",
}: {
  items: Record<string, ComponentChildren>;
  layout?: "definitions" | "comparison" | "diff";
}) {
  const definitions = Object.entries(items).filter(([, value]) => value);
  return (
    <dl class={layout}>
      {definitions.map(([term, value]) => (
        <Fragment key={term}>
          <dt>{term}</dt>
          <dd>{value}</dd>
        </Fragment>
      ))}
    </dl>
  );
}

export function Legend({ values }: { values: readonly (Status | Verdict)[] }) {
  return (
    <div class="card">
      <dl class="definitions">
        {values.map((value) => (
          <Fragment key={value}>
            <dt>
              <Badge value={value} />
            </dt>
            <dd>{BADGE_LABELS[value].description}</dd>
          </Fragment>
        ))}
      </dl>
    </div>
  );
}

export function ProblemSection(props: {
  heading: string;
  problems: readonly ReportedProblem[];
  severity: Severity;
  children?: ComponentChildren;
}) {
  const { heading, problems, severity, children } = props;
  if (problems.length === 0) return null;
  return (
    <section>
      <h2>{heading}</h2>
      {children}
      {problems.map(({ message, fix, code, section, serverUrl, pointer }) => (
        <Notice key={`${serverUrl} ${message}`} severity={severity}>
          <h3>{message}</h3>
          {serverUrl && <p>Server: {serverUrl}</p>}
          <p>Fix: {fix}</p>
          <p class="muted small">{[section, code, pointer].filter(Boolean).join(" · ")}</p>
        </Notice>
      ))}
    </section>
  );
}
