import { LRUCache } from "lru-cache";
import type { HostState } from "../../../schemas/json/generated/host-status.ts";
import type { Status } from "../../../schemas/json/generated/registry.ts";
import type { Verdict } from "../../../schemas/json/generated/report.ts";
import { DAY, HOUR, MINUTE, SECOND } from "../../../schemas/rules/limits.ts";

/** Also the name of a CSS class. */
export type Severity = "success" | "warning" | "error" | "neutral";

interface Label {
  severity: Severity;
  description: string;
}

const STATUS_LABELS: Record<Status, Label> = {
  active: { severity: "success", description: "It passed the last check. Only active servers are offered to people." },
  deprecated: { severity: "neutral", description: "It passed, but its holder is retiring it." },
  unreachable: {
    severity: "warning",
    description: "No usable answer: DNS, TLS, a timeout, an HTTP error or a bot wall.",
  },
  "non-conformant": { severity: "error", description: "It answered, and the answer breaks a rule." },
  unchecked: { severity: "neutral", description: "Its binding is not MCP, so there is no check for it." },
};

const VERDICT_LABELS: Record<Verdict, Label> = {
  differs: { severity: "error", description: "Upstream's entry and our own checks have kept on differing." },
  omitted: {
    severity: "error",
    description: "The holder asks to be listed, and upstream leaves it out, rightly or wrongly.",
  },
  unverifiable: {
    severity: "warning",
    description: "We can't reach the holder, or we apply a rule that upstream need not.",
  },
  pending: { severity: "neutral", description: "Not checked yet, or a difference so new that a delay may explain it." },
  confirmed: {
    severity: "success",
    description: "Upstream's entry agrees with our own check in the fields that we compare.",
  },
};

export const BADGE_LABELS = { ...STATUS_LABELS, ...VERDICT_LABELS };

export const HOST_STATE_LABELS: Record<HostState, Label> = {
  listed: { severity: "success", description: "Listed" },
  failing: { severity: "error", description: "Listed, but failing" },
  withdrawn: { severity: "neutral", description: "Withdrawn" },
  removed: { severity: "neutral", description: "Removed" },
  unknown: { severity: "neutral", description: "Not listed" },
};

export const getCountryName = createDisplayNameLookup("region");
export const getLanguageName = createDisplayNameLookup("language");

function createDisplayNameLookup(type: "region" | "language"): (code: string) => string {
  const displayNames = new Intl.DisplayNames("en", { type });
  // A page has hundreds of names, and each Intl lookup is slow.
  const names = new LRUCache<string, string>({
    max: 1000,
    memoMethod(code) {
      try {
        return displayNames.of(code) ?? code;
      } catch {
        // The descriptor schema accepts some tags that Intl rejects.
        return code;
      }
    },
  });
  return (code) => names.memo(code);
}

/** `1 holder`, `1,200 holders` */
export function formatCount(count: number, noun: string): string {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/** Uses the largest unit that divides `durationMs`. */
export function formatDuration(durationMs: number): string {
  const units = Object.entries({ day: DAY, hour: HOUR, minute: MINUTE });
  const [unit, unitMs] = units.find(([, sizeMs]) => durationMs % sizeMs === 0) ?? ["second", SECOND];
  return formatCount(durationMs / unitMs, unit);
}
