import { setTimeout } from "node:timers/promises";
import { checkMcpRegistryEntry, type McpRegistryCheck } from "../../../discovery/check/mcp-registry-entry.ts";
import type { HttpClient } from "../../../net/http/http-client.ts";
import type { DeclaredServer } from "../../../schemas/json/generated/holder-descriptor.ts";
import { limits, MINUTE } from "../../../schemas/rules/limits.ts";
import type { HostRepository } from "../../db/host-repository.ts";
import type { LeaseManager } from "../../db/lease-manager.ts";
import type { HostRecord } from "../../domain/host-record.ts";
import type { BackgroundTask } from "../interfaces.ts";
import { type ScheduledTaskDependencies, startScheduledTask } from "../scheduled-task.ts";

const LOOKUP_INTERVAL_MS = Math.ceil(MINUTE / limits.mcpRegistryPerMinute);

export interface McpRegistryLookupDependencies extends ScheduledTaskDependencies {
  hosts: HostRepository;
  leases: LeaseManager;
  httpClient: HttpClient;
}

/** §8.1: looks servers up in the MCP Registry after their check, so that its rate limit delays no check. */
export function startMcpRegistryLookup(
  dependencies: McpRegistryLookupDependencies,
  mcpRegistryUrl: string,
): BackgroundTask {
  const { hosts, httpClient, leases } = dependencies;
  const pendingHosts = new Set<string>();

  async function lookUpPendingHosts(): Promise<number> {
    for (const host of pendingHosts) {
      pendingHosts.delete(host);
      for (const server of listServersWithMcpRegistryName(hosts.get(host))) {
        // Holding the lease for the whole interval applies the rate limit across instances.
        const [result] = await leases.run("mcp-registry", (signal) =>
          Promise.all([
            checkMcpRegistryEntry(httpClient, server, { mcpRegistryUrl, host, signal }).catch(() => undefined),
            setTimeout(LOOKUP_INTERVAL_MS, undefined, { signal }),
          ]),
        );
        // A failed lookup leaves the previous result in place.
        if (result) await hosts.update(host, (record) => record && applyLookupResult(record, server, result));
      }
    }
    return Infinity;
  }

  const task = startScheduledTask(dependencies, "MCP Registry lookup", lookUpPendingHosts);
  hosts.onChange((before, after) => {
    if (after?.lastCheck?.listingStatus !== "requested" || after.lastCheck.at === before?.lastCheck?.at) return;
    if (listServersWithMcpRegistryName(after).length === 0) return;
    pendingHosts.add(after.host);
    task.runWithin(0);
  });
  return task;
}

function listServersWithMcpRegistryName(record: HostRecord | undefined): DeclaredServer[] {
  return record?.entry?.servers.map(({ declared }) => declared).filter(({ mcpRegistryName }) => mcpRegistryName) ?? [];
}

/** Stores the result in the entry, and the warnings with those of the last check. */
function applyLookupResult(record: HostRecord, queriedServer: DeclaredServer, lookup: McpRegistryCheck): HostRecord {
  const { entry, lastCheck } = record;
  const index = (entry?.servers ?? []).findIndex(
    ({ declared }) => declared.url === queriedServer.url && declared.mcpRegistryName === queriedServer.mcpRegistryName,
  );
  const server = entry?.servers[index];
  if (!entry || !lastCheck || !server) return record;
  const newWarnings = lookup.warnings.filter(
    ({ code }) =>
      !lastCheck.problems.some((problem) => problem.code === code && problem.serverUrl === queriedServer.url),
  );
  if (server.observed.mcpRegistry === lookup.result && newWarnings.length === 0) return record;
  const servers = entry.servers.with(index, {
    ...server,
    observed: { ...server.observed, mcpRegistry: lookup.result },
  });
  const problems = [...lastCheck.problems, ...newWarnings];
  return { ...record, entry: { ...entry, servers }, lastCheck: { ...lastCheck, problems } };
}
