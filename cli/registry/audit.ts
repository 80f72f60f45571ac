import { progress } from "@clack/prompts";
import { downloadRegistry } from "../../discovery/registry/download.ts";
import { parseSource } from "../../discovery/registry/source.ts";
import type { HostRecord } from "../../mirror/domain/host-record.ts";
import { getFrozenListProblem } from "../../mirror/domain/list-acceptance.ts";
import { buildReport, getHostReport } from "../../mirror/domain/report.ts";
import { auditEntries } from "../../mirror/services/upstream/audit-entries.ts";
import { createHttpClient, type HttpClient } from "../../net/http/http-client.ts";
import type { Entry } from "../../schemas/json/generated/registry.ts";
import type { HostReport, Report } from "../../schemas/json/generated/report.ts";
import { sanitizeText } from "../../schemas/rules/text.ts";

export async function runAudit(url: string, options: { json?: boolean; allowNetwork?: string[] }): Promise<void> {
  const source = parseSource(url);
  const httpClient = createHttpClient({
    allowNetwork: options.allowNetwork,
    proxy: "environment",
    profile: "personal",
  });
  try {
    const now = Date.now();
    const { document } = await downloadRegistry(httpClient, source, { now });
    const { entries = [], generatedAt, skipped = 0 } = document ?? {};
    const records = await auditWithProgressBar(httpClient, entries);
    const listError = getListError(entries.length, skipped);
    const problem = listError ?? getFrozenListProblem({ generatedAt }, now) ?? null;
    const upstream = { url: source.url, fetchedAt: new Date(now).toISOString(), problem, generatedAt, skipped };
    const hostReports = records.flatMap((record) => getHostReport(record) ?? []);
    const report = buildReport(hostReports, { upstream, peers: [] }, Date.now());
    console.log(options.json ? JSON.stringify(report, null, 2) : formatTable(report));
    if (listError || report.hosts.some(({ verdict }) => verdict !== "confirmed")) process.exitCode = 1;
  } finally {
    await httpClient.close();
  }
}

async function auditWithProgressBar(httpClient: HttpClient, entries: readonly Entry[]): Promise<HostRecord[]> {
  const progressBar = process.stderr.isTTY
    ? progress({ max: entries.length, output: process.stderr, onCancel: () => process.exit(130) })
    : undefined;
  let checkedCount = 0;
  progressBar?.start(`Checking ${entries.length} hosts`);
  const records = await auditEntries(httpClient, entries, () =>
    progressBar?.advance(1, `${++checkedCount} of ${entries.length} hosts checked`),
  );
  progressBar?.clear();
  return records;
}

/** An empty list confirms no host, and an unreadable entry is an unconfirmed host. */
function getListError(entryCount: number, skippedCount: number): string | undefined {
  if (entryCount === 0) return "The list is empty.";
  return skippedCount > 0 ? `${skippedCount} of its entries or servers can't be read.` : undefined;
}

function formatTable({ hosts, upstream }: Report): string {
  const hostWidth = hosts.reduce((width, { id }) => Math.max(width, id.length), "HOST".length);
  const formatRow = (host: string, verdict: string, detail = ""): string =>
    `${host.padEnd(hostWidth)}  ${verdict.padEnd(12)}  ${detail}`.trimEnd();
  // Unconfirmed hosts come last, so that they stay visible at the end of a long table.
  const confirmedHosts = hosts.filter(({ verdict }) => verdict === "confirmed");
  const rows = [...confirmedHosts, ...hosts.filter(({ verdict }) => verdict !== "confirmed")].flatMap((host) => {
    const [firstDetail, ...otherDetails] = formatDetails(host);
    return [formatRow(host.id, host.verdict, firstDetail), ...otherDetails.map((detail) => formatRow("", "", detail))];
  });
  const summary = `${confirmedHosts.length} of ${hosts.length} hosts confirmed. ${upstream?.problem ?? ""}`.trim();
  return [formatRow("HOST", "VERDICT", "DETAILS"), ...rows, "", summary].join("\n");
}

function formatDetails({ reason, differences }: HostReport): string[] {
  const lines = differences.map(({ field, upstream, observed, differingItemsOnly }) => {
    const label = differingItemsOnly ? `${field} (differing items)` : field;
    return sanitizeText(`${label}: listed as ${JSON.stringify(upstream)}, found ${JSON.stringify(observed)}`, Infinity);
  });
  return reason ? [reason, ...lines] : lines;
}
