import type { DayResult } from "../../domain/history.ts";
import { formatCount, type Severity } from "./labels.ts";

// The style sheet also gives each severity its own height, for color-blind readers.
const DAY_LABELS: Record<DayResult, { severity: Severity; label: string }> = {
  passed: { severity: "success", label: "passed" },
  mixed: { severity: "warning", label: "partly failed" },
  failed: { severity: "error", label: "failed" },
  unchecked: { severity: "neutral", label: "not checked" },
};

interface Day {
  date: string;
  result: DayResult;
}

export function HistoryStrip({ days }: { days: Day[] }) {
  const totals = Object.entries(DAY_LABELS).flatMap(([dayResult, { label }]) => {
    const dayCount = days.filter(({ result }) => result === dayResult).length;
    return dayCount > 0 ? `${formatCount(dayCount, "day")} ${label}` : [];
  });
  const checkedDays = days.filter(({ result }) => result !== "unchecked");
  return (
    <section>
      <h2>The last {days.length} days</h2>
      <div class="card">
        <div class="strip" role="img" aria-label={checkedDays.map(describeDay).join(", ") || "No checks"}>
          {days.map((day) => (
            <span key={day.date} class={DAY_LABELS[day.result].severity} title={describeDay(day)} />
          ))}
        </div>
        <div class="space-between muted small">
          <span>{days[0]?.date}</span>
          <span>today</span>
        </div>
        <p class="small">{totals.join(" · ")}</p>
      </div>
    </section>
  );
}

function describeDay({ date, result }: Day): string {
  return `${date}: ${DAY_LABELS[result].label}`;
}
