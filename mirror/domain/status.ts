import { type HostCheck, hasPassed, type ServerCheck } from "../../discovery/check/check-result.ts";
import { findListingProblems } from "../../discovery/check/listing-problems.ts";
import type { Entry, ListedServer, Observed } from "../../schemas/json/generated/registry.ts";
import { createProblem, type Problem, problemKinds } from "../../schemas/rules/problems.ts";
import { addCheckToHistory } from "./history.ts";
import type { HostRecord, LastCheck } from "./host-record.ts";

const MAX_STORED_PROBLEM_COUNT = 20;

export interface CheckContext {
  now: number;
  slow: boolean;
  /** Whether the list stays within its limits if `entry` replaces the host's current entry. */
  hasCapacityFor(entry: Entry): boolean;
}

export function isFailingStatus(status: string): boolean {
  return status === "unreachable" || status === "non-conformant";
}

/** §6: returns the host's record after a check. */
export function applyCheck(record: HostRecord, check: HostCheck, context: CheckContext): HostRecord {
  const { now, slow } = context;
  // §6.3: a withdrawal deletes the content.
  if (check.kind === "withdrawn") {
    const lastCheck: LastCheck = { at: now, slow, listingStatus: "withdrawn", problems: [] };
    return { host: record.host, dueAt: record.dueAt, comparison: record.comparison, lastCheck };
  }
  if (check.kind === "unusable")
    return applyDescriptorFailure(record, check.status, findListingProblems(check), context);

  const checkedAt = new Date(now).toISOString();
  const entry: Entry = {
    id: record.host,
    declared: { operator: check.descriptor.operator },
    servers: check.servers.map((server) => toListedServer(server, record.entry, checkedAt)),
  };
  if (!context.hasCapacityFor(entry)) {
    return applyDescriptorFailure(record, "non-conformant", [createProblem("registry-full")], context);
  }

  const hasPassingServer = check.servers.some(hasPassed);
  const hasFailingServer = check.servers.some(({ status }) => isFailingStatus(status));
  const failureResult = hasPassingServer ? "mixed" : "failed";
  const result = hasFailingServer ? failureResult : hasPassingServer ? "passed" : "unchecked";
  const collectProblems = (name: "problems" | "warnings"): Problem[] =>
    check.servers.flatMap((server) => server[name].map((problem) => ({ ...problem, serverUrl: server.declared.url })));
  const problems = truncateProblems([
    ...collectProblems("problems"),
    ...collectProblems("warnings"),
    ...check.warnings,
  ]);
  return {
    ...record,
    entry,
    listedAt: record.listedAt ?? (record.entry ? undefined : now),
    passedAt: hasPassingServer ? now : record.passedAt,
    failingSince: result === "failed" ? (record.failingSince ?? now) : undefined,
    lastCheck: { at: now, slow, listingStatus: "requested", problems },
    history: addCheckToHistory(record.history, result, now),
  };
}

function toListedServer(server: ServerCheck, previousEntry: Entry | undefined, checkedAt: string): ListedServer {
  const { declared, status, tools, serverName, problems } = server;
  const previous = previousEntry?.servers.find((listedServer) => listedServer.declared.url === declared.url);
  const hasSameRegistryName = previous?.declared.mcpRegistryName === declared.mcpRegistryName;
  const observed: Observed = {
    status,
    checkedAt,
    // §6.1
    lastOkAt: hasPassed(server) ? checkedAt : previous?.observed.lastOkAt,
    // Retaining these during a failure also reserves the capacity that the entry needs to recover.
    tools: tools ?? previous?.observed.tools,
    serverName: serverName ?? previous?.observed.serverName,
    mcpRegistry: hasSameRegistryName ? previous?.observed.mcpRegistry : undefined,
    problem: summarizeProblems(problems),
  };
  return { declared, observed };
}

/** §6.2: the entry keeps its last valid content, and its checkable servers get the descriptor's status and problem. */
function applyDescriptorFailure(
  record: HostRecord,
  status: "unreachable" | "non-conformant",
  problems: Problem[],
  { now, slow }: CheckContext,
): HostRecord {
  const failure = { checkedAt: new Date(now).toISOString(), problem: summarizeProblems(problems) };
  const entry = record.entry && {
    ...record.entry,
    servers: record.entry.servers.map(({ declared, observed }) => ({
      declared,
      observed: { ...observed, ...failure, status: declared.binding === "mcp" ? status : ("unchecked" as const) },
    })),
  };
  const listingStatus = problems.some(({ code }) => code === "listing-not-requested") ? "notRequested" : "unusable";
  return {
    ...record,
    entry,
    failingSince: record.failingSince ?? now,
    lastCheck: { at: now, slow, listingStatus, problems: problems.slice(0, MAX_STORED_PROBLEM_COUNT) },
    history: addCheckToHistory(record.history, "failed", now),
  };
}

/** Uses the fixed summary of the first problem, because its message may quote the holder. */
function summarizeProblems([firstProblem]: Problem[]): string | undefined {
  return firstProblem && problemKinds[firstProblem.code].summary;
}

/** Limits the stored problems, but retains the first one of each server. */
function truncateProblems(problems: Problem[]): Problem[] {
  return problems.filter(
    ({ serverUrl }, index) => index < MAX_STORED_PROBLEM_COUNT || serverUrl !== problems[index - 1]?.serverUrl,
  );
}
