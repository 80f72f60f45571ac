import type { Logger } from "pino";
import { findListingProblems } from "../../../discovery/check/listing-problems.ts";
import { isUnresolvedProblem } from "../../../net/http/connection-problem.ts";
import { createProblem, type Problem, type ProblemCode } from "../../../schemas/rules/problems.ts";
import { deleteRemovedHost, findExclusion } from "../../db/exclusion-repository.ts";
import type { HostRepository } from "../../db/host-repository.ts";
import type { LeaseManager } from "../../db/lease-manager.ts";
import { deleteRefusedSubmission, saveRefusedSubmission } from "../../db/submission-repository.ts";
import type { Db } from "../../db/types.ts";
import { deleteWithdrawal } from "../../db/withdrawal-repository.ts";
import { getCheckLeaseName } from "../../domain/check-lease-name.ts";
import type { CheckResult, HostChecker } from "../interfaces.ts";
import { countDomainListing } from "./daily-quota.ts";

export interface HostListerDependencies {
  db: Db;
  hosts: Pick<HostRepository, "update">;
  leases: Pick<LeaseManager, "run">;
  checker: Pick<HostChecker, "runCheck" | "applyCheckResult">;
  termsUrl: string;
  logger: Logger;
  now(): number;
}

/** A listing that the operator requests counts against no quota. */
export type ListingSource = "submission" | "operator";

export interface ListingResult {
  /** Empty if the host is now listed. */
  problems: Problem[];
  /** `unresolved`: the name has no address or the outbound proxy opened no tunnel, so nothing was fetched. */
  outcome: "listed" | "failed" | "unresolved" | "over-quota";
}

export interface HostLister {
  /** §4.3: checks a host that is not listed, and stores either its entry or its problems. */
  listHost(host: string, source: ListingSource): Promise<ListingResult>;
  /** Resolves once no instance is checking `host`. */
  waitForRunningCheck(host: string): Promise<void>;
}

export function createHostLister(dependencies: HostListerDependencies): HostLister {
  const { db, hosts, leases, checker, termsUrl, logger, now } = dependencies;

  async function saveEntry(host: string, result: CheckResult, source: ListingSource): Promise<Problem[]> {
    const problems: Problem[] = [];
    await hosts.update(host, async (existing, { transaction, hasCapacityFor }) => {
      const refuseListing = (code: ProblemCode) => {
        problems.push(createProblem(code));
        return existing;
      };
      // The operator may have excluded the host during its check.
      if (await findExclusion(transaction, host)) return refuseListing("excluded");
      const record = checker.applyCheckResult(existing ?? { host, dueAt: now() }, result, hasCapacityFor);
      if (!record?.entry) return refuseListing("registry-full");
      if (source === "submission" && !(await countDomainListing(transaction, host, now())))
        return refuseListing("domain-limit");
      await deleteRefusedSubmission(transaction, host);
      await deleteWithdrawal(transaction, host);
      await deleteRemovedHost(transaction, host);
      return record;
    });
    return problems;
  }

  async function checkAndSave(host: string, source: ListingSource, signal: AbortSignal): Promise<ListingResult> {
    const result = await checker.runCheck(host, signal);
    const checkProblems = findListingProblems(result.check, termsUrl);
    const problems = checkProblems.length > 0 ? checkProblems : await saveEntry(host, result, source);
    if (problems.length === 0) {
      logger.info({ host, source }, "host listed");
      return { problems, outcome: "listed" };
    }
    await saveRefusedSubmission(db, host, { at: now(), problems });
    if (problems[0]?.code === "domain-limit") return { problems, outcome: "over-quota" };
    // A problem with a serverUrl is about a server of a descriptor that was fetched.
    const isUnresolved =
      result.check.kind === "unusable" &&
      problems.every((problem) => isUnresolvedProblem(problem) && !problem.serverUrl);
    return { problems, outcome: isUnresolved ? "unresolved" : "failed" };
  }

  return {
    listHost: (host, source) => leases.run(getCheckLeaseName(host), (signal) => checkAndSave(host, source, signal)),
    waitForRunningCheck: (host) => leases.run(getCheckLeaseName(host), async () => {}),
  };
}
