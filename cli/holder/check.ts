import { hasPassed } from "../../discovery/check/check-result.ts";
import { checkMcpRegistryEntry } from "../../discovery/check/mcp-registry-entry.ts";
import { createHttpClient, type HttpClient } from "../../net/http/http-client.ts";
import { getErrorMessage, IstoError } from "../../schemas/rules/errors.ts";
import type { Problem } from "../../schemas/rules/problems.ts";
import { CONSENT_LINK } from "../../schemas/rules/protocol.ts";
import { buildCheckReport, type CheckReport } from "./check-report.ts";
import { type CheckTarget, readCheckTarget } from "./check-target.ts";
import { exerciseServer } from "./exercise-server.ts";
import { formatProblems, formatServerStatus } from "./format-problems.ts";

const TERMINATION_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];

interface CheckOptions {
  host?: string;
  url?: string;
  offline?: true;
  strict?: true;
  exercise?: true;
  terms: string;
  mcpRegistry: string;
  allowNetwork?: string[];
  json?: true;
}

interface ExerciseResult {
  url: string;
  problems: Problem[];
}

export async function runCheckCommand(argument: string | undefined, options: CheckOptions): Promise<void> {
  const target = await readCheckTarget(argument, options);
  if (options.offline && target.kind !== "file") throw new IstoError("input", "--offline requires a descriptor file.");
  if (options.offline && options.exercise)
    throw new IstoError("input", "--exercise cannot be combined with --offline.");

  const httpClient = createHttpClient({
    profile: "personal",
    allowNetwork: options.allowNetwork,
    proxy: "environment",
  });
  try {
    const report = await buildCheckReport(httpClient, target, options);
    if (!options.offline) report.warnings.push(...(await findMcpRegistryWarnings(httpClient, report, target, options)));
    const exercises = options.exercise ? await exerciseServers(httpClient, report, target) : undefined;
    printReport(report, exercises, target, options);
  } finally {
    await httpClient.close();
  }
}

async function findMcpRegistryWarnings(
  httpClient: HttpClient,
  { servers }: CheckReport,
  { host }: CheckTarget,
  { mcpRegistry: mcpRegistryUrl }: CheckOptions,
): Promise<Problem[]> {
  if (mcpRegistryUrl === "off") return [];
  const namedServers = servers.map(({ declared }) => declared).filter(({ mcpRegistryName }) => mcpRegistryName);
  const warnings = namedServers.map(async (server) => {
    try {
      return (await checkMcpRegistryEntry(httpClient, server, { mcpRegistryUrl, host })).warnings;
    } catch (error) {
      if (error instanceof IstoError && error.kind === "input") throw error;
      // An outage of the MCP Registry is not the holder's failure, so it does not affect the exit code.
      console.error(`isto: §8 was not checked for ${server.mcpRegistryName}. ${getErrorMessage(error)}`);
      return [];
    }
  });
  return (await Promise.all(warnings)).flat();
}

/** On one of `TERMINATION_SIGNALS`, the current test wish is withdrawn before the command fails. */
async function exerciseServers(
  httpClient: HttpClient,
  { servers }: CheckReport,
  target: CheckTarget,
): Promise<ExerciseResult[]> {
  const controller = new AbortController();
  const onSignal = () => {
    console.error("isto: Withdrawing the test wish before exiting.");
    controller.abort();
  };
  // The handler also takes repeated signals: under `npm run`, one Ctrl-C arrives from both the terminal and npm.
  for (const signalName of TERMINATION_SIGNALS) process.on(signalName, onSignal);
  const options = { host: target.host, isTrustedUrl: target.kind === "url", signal: controller.signal };
  const results: ExerciseResult[] = [];
  for (const { declared } of servers.filter(hasPassed)) {
    if (!declared.profiles.includes(CONSENT_LINK)) continue;
    const problems = await exerciseServer(httpClient, declared, options);
    if (controller.signal.aborted) {
      throw new IstoError(
        "unavailable",
        ["The exercise was interrupted.", ...formatProblems("Problem", problems)].join("\n"),
      );
    }
    results.push({ url: declared.url, problems });
  }
  for (const signalName of TERMINATION_SIGNALS) process.off(signalName, onSignal);
  return results;
}

function printReport(
  report: CheckReport,
  exercises: ExerciseResult[] | undefined,
  target: CheckTarget,
  options: CheckOptions,
): void {
  const { listable, warnings } = report;
  const problems = [...report.problems, ...(exercises?.flatMap((exercise) => exercise.problems) ?? [])];
  const servers = report.servers.map(({ declared, status }) => ({ url: declared.url, status }));
  const exercised = exercises?.map(({ url, problems }) => ({ url, passed: problems.length === 0 }));
  const failsExercise = exercised && (exercised.length === 0 || exercised.some(({ passed }) => !passed));
  const failsStrictMode = options.strict && problems.length + warnings.length > 0;
  if (!listable || failsExercise || failsStrictMode) process.exitCode = 1;

  if (options.json) {
    console.log(
      JSON.stringify({ host: target.host ?? null, listable, problems, warnings, servers, exercised }, null, 2),
    );
    return;
  }
  const lines = [
    ...servers.map(formatServerStatus),
    ...formatProblems("Problem", problems),
    ...formatProblems("Warning", warnings),
    formatSummaryLine(target, listable, options),
    ...(exercised ?? []).map(({ url, passed }) => `The exercise of ${url} ${passed ? "passed" : "failed"}.`),
  ];
  if (exercised?.length === 0) lines.push(`Nothing was exercised, because no ${CONSENT_LINK} server passed the check.`);
  if (failsStrictMode) lines.push(`--strict failed. Problems: ${problems.length}. Warnings: ${warnings.length}.`);
  console.log(lines.join("\n"));
}

function formatSummaryLine(target: CheckTarget, listable: boolean, { offline }: CheckOptions): string {
  if (target.kind === "url") return `The server ${listable ? "passes" : "fails"} the registry's check.`;
  const subject = target.host ?? "This descriptor";
  if (!listable) return `${subject} can't be listed.`;
  return offline ? `${subject} can be listed if a server passes; none was checked.` : `${subject} can be listed.`;
}
