import { normalizeUrl } from "../../schemas/rules/declared.ts";
import { createProblem, type Problem } from "../../schemas/rules/problems.ts";
import { type HostCheck, hasPassed } from "./check-result.ts";

/** §4: returns every problem that prevents a first listing. The terms are compared only if `expectedTerms` is set. */
export function findListingProblems(check: HostCheck, expectedTerms?: string): Problem[] {
  if (check.kind === "withdrawn") return [createProblem("withdrawn")];
  const termsProblems = expectedTerms === undefined ? [] : findTermsProblems(check, expectedTerms);
  if (check.kind === "unusable") return [...check.problems, ...(check.partial?.serverProblems ?? []), ...termsProblems];
  const serverProblems = check.servers.flatMap(({ problems }) => problems);
  if (!check.servers.some(hasPassed)) return [...serverProblems, createProblem("no-server-passed"), ...termsProblems];
  // One passing server suffices, so the other servers' problems are reported only with a rejection.
  return termsProblems.length > 0 ? [...termsProblems, ...serverProblems] : [];
}

/** §4.1: compares the descriptor's terms, if it could be read, with `expectedTerms`. A trailing slash is ignored. */
export function findTermsProblems(check: HostCheck, expectedTerms: string): Problem[] {
  const terms = getDeclaredTerms(check);
  const toComparable = (url: string) => normalizeUrl(url).replace(/\/$/, "");
  if (terms === undefined || toComparable(terms) === toComparable(expectedTerms)) return [];
  const fix = `Read ${expectedTerms}, and set registry.terms to that URL.`;
  return [createProblem("terms", { pointer: "/registry/terms", fix })];
}

function getDeclaredTerms(check: HostCheck): string | undefined {
  if (check.kind === "checked") return check.descriptor.registry?.terms ?? "";
  return check.kind === "unusable" ? check.partial?.terms : undefined;
}
