import type { Difference, Verdict } from "../../schemas/json/generated/report.ts";
import { DAY, limits } from "../../schemas/rules/limits.ts";
import { type Problem, type ProblemCode, problemKinds } from "../../schemas/rules/problems.ts";
import { compareClaim, getStatusField } from "./claims.ts";
import type { Claim, HostRecord, LastCheck } from "./host-record.ts";

/** The result of comparing upstream's claim with this mirror's last check. */
export interface Finding {
  /** The verdict once the grace period has elapsed. */
  finalVerdict: Exclude<Verdict, "pending">;
  differences: Difference[];
  reason?: string;
}

type Classification = Omit<Finding, "differences">;

const UPSTREAM_BLOCKED_REASON =
  "Upstream reports a failure where this mirror sees something else. " +
  "The holder may be blocking upstream's checks, for example with a bot wall.";
const MIRROR_BLOCKED_REASON =
  "Upstream reports a working server where this mirror gets an invalid response. " +
  "The holder may be blocking this mirror's checks, for example with a bot wall.";

/** The problems that a challenge page causes when it is served in place of the real response. */
const BOT_CHALLENGE_PROBLEM_CODES: ProblemCode[] = ["content-type", "not-json", "not-mcp", "redirect", "too-large"];

/** Evaluates a host that upstream lists. */
export function evaluateClaimedHost({ entry }: HostRecord, claim: Claim, lastCheck: LastCheck): Finding {
  const { listingStatus, problems } = lastCheck;
  const activeServers = claim.servers.filter(({ active }) => active);
  // §6.2: a registry that cannot read a descriptor keeps the old content.
  const mayUpstreamBeBlocked = activeServers.length === 0 && claim.servers.some(({ failing }) => failing);
  const contentClassification: Classification = {
    finalVerdict: "differs",
    reason: mayUpstreamBeBlocked ? UPSTREAM_BLOCKED_REASON : undefined,
  };

  if (listingStatus === "withdrawn" || (listingStatus === "notRequested" && activeServers.length > 0)) {
    const observed = listingStatus === "withdrawn" ? "withdrawn" : "not requested";
    return { ...contentClassification, differences: [{ field: "listing", upstream: "requested", observed }] };
  }

  const [descriptorProblem] = problems;
  if (listingStatus !== "requested" && descriptorProblem) {
    const { effect: observed, summary } = problemKinds[descriptorProblem.code];
    const differences = entry
      ? compareClaim(claim, entry)
      : activeServers.map(({ declared }) => ({ field: getStatusField(declared.url), upstream: "active", observed }));
    if (entry && differences.length === 0) return { finalVerdict: "confirmed", differences };
    // This mirror's copy of the declared fields is old, so only an active status can contradict upstream.
    if (activeServers.length === 0) return { finalVerdict: "unverifiable", differences, reason: summary };
    return { ...classifyLocalFailure([descriptorProblem]), differences };
  }

  const differences = entry ? compareClaim(claim, entry) : [];
  const classifications = differences.map(({ field, upstream }): Classification => {
    const server = claim.servers.find(({ declared }) => getStatusField(declared.url) === field);
    if (!server) return contentClassification;
    if (upstream !== "active") return { finalVerdict: "differs", reason: UPSTREAM_BLOCKED_REASON };
    const serverProblems = problems.filter(({ serverUrl }) => serverUrl === server.declared.url);
    return classifyLocalFailure(serverProblems.filter(({ code }) => problemKinds[code].effect !== "warning"));
  });
  const primaryClassification =
    classifications.find(({ reason }) => !reason) ??
    classifications.find(({ finalVerdict }) => finalVerdict === "differs") ??
    classifications[0];
  return { finalVerdict: "confirmed", ...primaryClassification, differences };
}

/** Classifies a server that upstream reports as active and that fails this mirror's check with `problems`. */
function classifyLocalFailure(problems: Problem[]): Classification {
  const [firstProblem] = problems;
  if (!firstProblem) return { finalVerdict: "differs" };
  const nonExemptProblems = problems.filter((problem) => !isExemptProblem(problem));
  if (nonExemptProblems.length === 0) {
    return { finalVerdict: "unverifiable", reason: problemKinds[firstProblem.code].summary };
  }
  const mayBeBotChallenge = nonExemptProblems.every(({ code }) => BOT_CHALLENGE_PROBLEM_CODES.includes(code));
  return { finalVerdict: "differs", reason: mayBeBotChallenge ? MIRROR_BLOCKED_REASON : undefined };
}

/** Upstream may reach a server that this mirror cannot, and rules beyond the specification do not bind it. */
function isExemptProblem({ code }: Problem): boolean {
  const { effect, isExtension = false } = problemKinds[code];
  return effect === "unreachable" || isExtension;
}

/** Evaluates a host that upstream does not list. Returns undefined if its record can be deleted. */
export function evaluateUnclaimedHost(
  { passedAt, comparison }: HostRecord,
  { listingStatus, problems }: LastCheck,
  now: number,
): Finding | undefined {
  const differences = [{ field: "listing", upstream: "not listed", observed: "requested" }];
  if (listingStatus === "requested") return { finalVerdict: "omitted", differences };
  // A peer's host is retained while the peer lists it; otherwise each sync would add it again.
  const isRetained = comparison?.claim === "peer" || (listingStatus !== "withdrawn" && comparison?.kept);
  const hasPassedRecently = listingStatus === "unusable" && now - (passedAt ?? 0) < limits.historyDays * DAY;
  if (!isRetained && !hasPassedRecently) return undefined;
  const reason = problemKinds[problems[0]?.code ?? "withdrawn"].summary;
  return { finalVerdict: "unverifiable", differences: listingStatus === "unusable" ? differences : [], reason };
}
