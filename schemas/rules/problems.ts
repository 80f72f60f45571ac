import type { ReportedProblem } from "../json/generated/submit-reply.ts";
import { descriptorKinds } from "./problem-kinds/descriptor.ts";
import { exerciseKinds } from "./problem-kinds/exercise.ts";
import type { ProblemKind } from "./problem-kinds/kind.ts";
import { networkKinds } from "./problem-kinds/network.ts";
import { serverKinds } from "./problem-kinds/server.ts";
import { submissionKinds } from "./problem-kinds/submission.ts";

const PROBLEM_KINDS = { ...networkKinds, ...descriptorKinds, ...serverKinds, ...submissionKinds, ...exerciseKinds };

export type ProblemCode = keyof typeof PROBLEM_KINDS;

/** The single table of problem codes, used by the CLI, the HTTP responses, the pages and the reference. */
export const problemKinds: Record<ProblemCode, ProblemKind> = PROBLEM_KINDS;

export interface Problem extends ReportedProblem {
  code: ProblemCode;
}

/** Creates a problem with the default message and fix of `code`, unless `overrides` has more specific ones. */
export function createProblem(
  code: ProblemCode,
  overrides: Partial<Pick<Problem, "message" | "fix" | "pointer" | "serverUrl">> = {},
): Problem {
  const { section, summary, fix } = PROBLEM_KINDS[code];
  return { code, section, message: summary, fix, ...overrides };
}

export type FailedStatus = "unreachable" | "non-conformant";

/** §6: returns the status of a server or descriptor that failed with `problems`. */
export function getFailedStatus(problems: Problem[]): FailedStatus {
  return problems.some(({ code }) => PROBLEM_KINDS[code].effect === "unreachable") ? "unreachable" : "non-conformant";
}
