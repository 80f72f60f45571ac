export interface ProblemKind {
  section: string;
  /** The resulting server status. `submission`, `warning` and `exercise` do not affect the status. */
  effect: "unreachable" | "non-conformant" | "submission" | "warning" | "exercise";
  /** Marks a rule beyond the specification. A mirror does not expect its upstream to apply it. */
  isExtension?: true;
  /** Published as `observed.problem`. */
  summary: string;
  fix: string;
}
