import type { RemovalClass } from "../../schemas/rules/removal-class.ts";

/** The tables of submissions and moderation. Times are milliseconds since the Unix epoch. */
export interface ModerationTables {
  /** The hosts submitted in the last 10 minutes. Nothing identifies the submitter (§9.3). */
  submissions: { host: string; at: number };
  /** The last failed submission of each host. `problems` is a JSON array. */
  refused_submissions: { host: string; at: number; problems: string };
  daily_counts: { day: number; name: string; count: number };
  exclusions: { host: string; kind: "removed" | "blocked"; removal_class: RemovalClass; excluded_at: number | null };
  /** The hosts that an exclusion deleted, which `reinstate` lists again. */
  removed_hosts: { host: string; exclusion_host: string };
  withdrawals: { host: string; at: number };
  audit_trail: { id: string; at: number; actor: string; action: string; subject: string; reason: string };
}
