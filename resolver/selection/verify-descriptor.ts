import { fetchDescriptor } from "../../discovery/descriptor/fetch-descriptor.ts";
import { findFailedFilter } from "../../discovery/registry/match-criteria.ts";
import type { Query } from "../../discovery/registry/query.ts";
import type { Holder } from "../../discovery/registry/result.ts";
import type { HttpClient } from "../../net/http/http-client.ts";
import type { Descriptor } from "../../schemas/json/generated/holder-descriptor.ts";
import { isHost } from "../../schemas/rules/hosts.ts";
import { isInScope } from "../../schemas/rules/scope.ts";
import { quoteText } from "../../schemas/rules/text.ts";

export interface VerificationFailure {
  code: "holder-changed" | "holder-unreachable";
  reason: string;
}

/** The holder's domain is authoritative: returns a failure unless its descriptor still matches the list's entry. */
export async function verifyDescriptor(
  httpClient: HttpClient,
  holder: Holder,
  query: Query,
  signal?: AbortSignal,
): Promise<VerificationFailure | undefined> {
  if (!isHost(holder.host) || !isInScope(holder.host, holder.url)) {
    return { code: "holder-changed", reason: "the server is not on its domain (§2.2)." };
  }
  const result = await fetchDescriptor(httpClient, holder.host, { signal });
  if (result.kind === "withdrawn") return { code: "holder-changed", reason: "it has withdrawn its listing." };
  if (result.kind === "unusable") {
    return {
      code: result.status === "unreachable" ? "holder-unreachable" : "holder-changed",
      reason: `its descriptor can't be read, so it could not be confirmed. ${result.problems[0]?.message}`,
    };
  }
  const change = describeChange(result.descriptor, holder, query);
  return change ? { code: "holder-changed", reason: `${change}.` } : undefined;
}

function describeChange({ registry, operator, servers }: Descriptor, holder: Holder, query: Query): string | undefined {
  if (registry?.listing !== "requested") return "it no longer asks to be listed";
  if (operator.name !== holder.operator) {
    return `its operator is now ${quoteText(operator.name)}, not ${quoteText(holder.operator)}`;
  }
  const server = servers.find(({ url, binding }) => url === holder.url && binding === "mcp");
  if (!server) return `it no longer declares the server ${holder.url}`;
  if (server.deprecated) return "the server is now deprecated";
  const failedFilter = findFailedFilter(server, query);
  if (failedFilter) return `the server no longer serves this ${failedFilter}`;
  const removedProfile = holder.profiles.find((profile) => !server.profiles.includes(profile));
  return removedProfile && `the server no longer declares the profile ${quoteText(removedProfile)}`;
}
