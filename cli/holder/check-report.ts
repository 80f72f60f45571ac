import { checkDescriptorServers, checkHost } from "../../discovery/check/check-host.ts";
import { type HostCheck, hasPassed, type ServerCheck } from "../../discovery/check/check-result.ts";
import { checkServer } from "../../discovery/check/check-server.ts";
import { findListingProblems, findTermsProblems } from "../../discovery/check/listing-problems.ts";
import { type DescriptorResult, parseDescriptor } from "../../discovery/descriptor/parse-descriptor.ts";
import type { HttpClient } from "../../net/http/http-client.ts";
import { createProblem, type Problem } from "../../schemas/rules/problems.ts";
import { CONSENT_LINK } from "../../schemas/rules/protocol.ts";
import type { CheckTarget } from "./check-target.ts";

export interface CheckReport {
  listable: boolean;
  problems: Problem[];
  warnings: Problem[];
  servers: ServerCheck[];
}

/** Runs the registry's own check on `target`. */
export async function buildCheckReport(
  httpClient: HttpClient,
  target: CheckTarget,
  { terms, offline }: { terms: string; offline?: true },
): Promise<CheckReport> {
  if (target.kind === "url") return checkDevelopmentServer(httpClient, target.url);
  const check = await checkHostOrFile(httpClient, target, offline);
  const listingProblems = findListingProblems(check);
  // The terms are only a warning here, because the holder may submit to another registry.
  const termsWarnings = findTermsProblems(check, terms);
  if (check.kind !== "checked")
    return { listable: false, problems: listingProblems, warnings: termsWarnings, servers: [] };

  const { servers } = check;
  const listable = offline ? servers.some(({ declared }) => declared.binding === "mcp") : listingProblems.length === 0;
  return {
    listable,
    problems: listable ? servers.flatMap(({ problems }) => problems) : listingProblems,
    warnings: [
      ...check.warnings,
      ...servers.flatMap(({ warnings }) => warnings),
      ...termsWarnings,
      ...(target.host === undefined ? [createProblem("host-unknown")] : []),
    ],
    servers,
  };
}

async function checkHostOrFile(
  httpClient: HttpClient,
  target: Exclude<CheckTarget, { kind: "url" }>,
  offline: true | undefined,
): Promise<HostCheck> {
  if (target.kind === "host") return checkHost(httpClient, target.host);
  const result = parseDescriptor(target.bytes, target.host);
  if (offline) return toOfflineCheck(result);
  return checkDescriptorServers(httpClient.createScopedClient(httpClient.timeouts.hostCheckMs), result);
}

function toOfflineCheck(result: DescriptorResult): HostCheck {
  if (result.kind === "withdrawn") return result;
  if (result.kind === "unusable") {
    const { partialDescriptor, ...failure } = result;
    return { ...failure, partial: partialDescriptor && { terms: partialDescriptor.terms, serverProblems: [] } };
  }
  const servers = result.descriptor.servers.map(
    (declared): ServerCheck => ({ declared, status: "unchecked", problems: [], warnings: [] }),
  );
  return { ...result, kind: "checked", servers };
}

async function checkDevelopmentServer(httpClient: HttpClient, url: string): Promise<CheckReport> {
  const declared = { url, binding: "mcp", profiles: [CONSENT_LINK], countries: [], categories: [], languages: [] };
  const server = await checkServer(httpClient, declared, { urlPolicy: "trusted" });
  // The default fixes for these codes describe a public host on port 443.
  const problems = server.problems.map((problem) =>
    ["connection", "connect-timeout"].includes(problem.code)
      ? { ...problem, fix: "Start the server, and check the scheme, host and port of --url." }
      : problem,
  );
  return { listable: hasPassed(server), problems, warnings: server.warnings, servers: [server] };
}
