import pLimit from "p-limit";
import type { HttpClient } from "../../net/http/http-client.ts";
import type { DeclaredServer } from "../../schemas/json/generated/holder-descriptor.ts";
import { limits } from "../../schemas/rules/limits.ts";
import type { Problem } from "../../schemas/rules/problems.ts";
import { startPauseDetector } from "../../util/pause-detector.ts";
import { fetchDescriptor } from "../descriptor/fetch-descriptor.ts";
import type { DescriptorResult } from "../descriptor/parse-descriptor.ts";
import type { HostCheck, ServerCheck } from "./check-result.ts";
import { checkServer } from "./check-server.ts";

const MAX_ATTEMPT_COUNT = 3;

interface CheckOptions {
  signal?: AbortSignal | undefined;
}

/**
 * §4.3: fetches a host's descriptor and checks each of its servers. Rejects only if `signal` aborts.
 * Servers close connections while this process is paused, so a check that fails during a pause is repeated.
 */
export async function checkHost(httpClient: HttpClient, host: string, options: CheckOptions = {}): Promise<HostCheck> {
  const { signal } = options;
  for (let attemptCount = 1; ; attemptCount++) {
    const scopedClient = httpClient.createScopedClient(httpClient.timeouts.hostCheckMs);
    const pauseDetector = startPauseDetector();
    try {
      const check = await checkDescriptorServers(
        scopedClient,
        await fetchDescriptor(scopedClient, host, options),
        signal,
      );
      if (attemptCount === MAX_ATTEMPT_COUNT || !hasUnreachableResult(check) || !pauseDetector.wasPaused())
        return check;
    } finally {
      pauseDetector.stop();
      await scopedClient.close();
    }
  }
}

/** Checks the servers of a parsed descriptor. For an invalid one, checks those whose url is valid. */
export async function checkDescriptorServers(
  httpClient: HttpClient,
  result: DescriptorResult,
  signal?: AbortSignal,
): Promise<HostCheck> {
  if (result.kind === "withdrawn") return result;
  if (result.kind === "valid") {
    const { descriptor, warnings } = result;
    const servers = await checkServers(httpClient, [...descriptor.servers.entries()], signal);
    return { kind: "checked", descriptor, warnings, servers };
  }
  const { partialDescriptor, ...failure } = result;
  if (!partialDescriptor) return failure;
  const servers = await checkServers(httpClient, [...partialDescriptor.servers], signal);
  const serverProblems = servers.flatMap(({ problems }) => problems);
  return { ...failure, partial: { terms: partialDescriptor.terms, serverProblems } };
}

function hasUnreachableResult(check: HostCheck): boolean {
  if (check.kind === "checked") return check.servers.some(({ status }) => status === "unreachable");
  return check.kind === "unusable" && check.status === "unreachable";
}

/** Servers on one origin are checked serially on one connection. The concurrency limit bounds a host's memory. */
function checkServers(
  httpClient: HttpClient,
  servers: [index: number, server: DeclaredServer][],
  signal: AbortSignal | undefined,
): Promise<ServerCheck[]> {
  const lastCheckByOrigin = new Map<string, Promise<ServerCheck>>();
  const limitConcurrency = pLimit(limits.checksPerDomain);
  const checks = servers.map(([index, server]) => {
    const { origin } = new URL(server.url);
    const runCheck = async () =>
      addLocation(await limitConcurrency(checkServer, httpClient, server, { signal }), index);
    const check = lastCheckByOrigin.get(origin)?.then(runCheck) ?? runCheck();
    lastCheckByOrigin.set(origin, check);
    return check;
  });
  return Promise.all(checks);
}

function addLocation(check: ServerCheck, serverIndex: number): ServerCheck {
  const locateProblem = (problem: Problem) => ({
    ...problem,
    pointer: `/servers/${serverIndex}`,
    serverUrl: check.declared.url,
  });
  return { ...check, problems: check.problems.map(locateProblem), warnings: check.warnings.map(locateProblem) };
}
