import { IstoError } from "../../schemas/rules/errors.ts";
import type { Problem } from "../../schemas/rules/problems.ts";

/** A request that produced no usable response. */
export class NetworkError extends IstoError {
  override name = "NetworkError";
  readonly problem: Problem;
  /** Whether the server may have executed the request. If `false`, a retry cannot duplicate its effect. */
  readonly sent: boolean;

  constructor(problem: Problem, { sent = false, ...options }: { sent?: boolean; cause?: unknown } = {}) {
    super(problem.code === "url-refused" ? "input" : "unavailable", problem.message, options);
    this.problem = problem;
    this.sent = sent;
  }
}
