import type { HostReport, Report } from "../../schemas/json/generated/report.ts";
import { PROTOCOL_VERSION } from "../../schemas/rules/protocol.ts";
import { COMPARED_FIELDS } from "./claims.ts";
import type { Comparison, HostRecord } from "./host-record.ts";

export type ReportSources = Pick<Report, "upstream" | "peers">;

// An unchanged comparison keeps its report object, which is therefore not serialized again.
const hostReports = new WeakMap<Comparison, HostReport>();

export function buildReport(hosts: HostReport[], sources: ReportSources, time: number): Report {
  return {
    version: PROTOCOL_VERSION,
    generatedAt: new Date(time).toISOString(),
    ...sources,
    comparedFields: sources.upstream ? COMPARED_FIELDS : undefined,
    hosts,
  };
}

export function getHostReport({ host, comparison }: HostRecord): HostReport | undefined {
  if (!comparison) return undefined;
  let hostReport = hostReports.get(comparison);
  if (!hostReport) {
    const { verdict, since, differences, reason, removalClass } = comparison;
    hostReport = { id: host, verdict, since: new Date(since).toISOString(), differences, reason, removalClass };
    hostReports.set(comparison, hostReport);
  }
  return hostReport;
}
