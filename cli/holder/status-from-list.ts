import { downloadRegistry } from "../../discovery/registry/download.ts";
import type { Source } from "../../discovery/registry/source.ts";
import { createHttpClient } from "../../net/http/http-client.ts";
import type { HostStatus } from "../../schemas/json/generated/host-status.ts";
import type { Entry } from "../../schemas/json/generated/registry.ts";

/** Downloads registry.json, and verifies it if `source` has a pin. */
export async function fetchEntries(source: Source): Promise<readonly Entry[]> {
  const httpClient = createHttpClient({ profile: "personal", proxy: "environment" });
  const { document } = await downloadRegistry(httpClient, source, { now: Date.now() }).finally(httpClient.close);
  return document?.entries ?? [];
}

/** Derives a host's status from registry.json, which has no record of withdrawals or removals. */
export function getStatusFromList(entries: readonly Entry[], host: string): HostStatus {
  const entry = entries.find(({ id }) => id === host);
  if (!entry) {
    const reason = "The host is not in registry.json.";
    return { host, state: "unknown", reason, servers: [], problems: [], warnings: [] };
  }
  const servers = entry.servers.map(({ declared: { url }, observed: { status, problem } }) => ({
    url,
    status,
    problem,
  }));
  const hasPassingServer = servers.some(({ status }) => status === "active" || status === "deprecated");
  const checkedAt = entry.servers[0]?.observed.checkedAt;
  return { host, state: hasPassingServer ? "listed" : "failing", checkedAt, servers, problems: [], warnings: [] };
}
