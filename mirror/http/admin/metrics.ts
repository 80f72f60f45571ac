import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from "prom-client";
import type { HostCheck } from "../../../discovery/check/check-result.ts";
import { SECOND } from "../../../schemas/rules/limits.ts";
import { problemKinds } from "../../../schemas/rules/problems.ts";
import { STATUSES, VERDICTS } from "../../../schemas/rules/protocol.ts";
import { raceWithSignal } from "../../../util/single-flight.ts";
import type { HostRepository } from "../../db/host-repository.ts";
import { areSubmissionsPaused } from "../../db/submission-repository.ts";
import type { Db } from "../../db/types.ts";
import type { HostChecker, SnapshotPublisher } from "../../services/interfaces.ts";
import { getNewHostCount } from "../../services/submissions/daily-quota.ts";
import type { SubmissionService } from "../../services/submissions/submission-service.ts";
import type { GaugeDefinition } from "./admin-command.ts";

const GAUGE_TIMEOUT_MS = 2 * SECOND;

export interface MetricsDependencies {
  db: Db;
  hosts: Pick<HostRepository, "list">;
  checker: Pick<HostChecker, "events" | "isOutageSuspected">;
  publisher: Pick<SnapshotPublisher, "getSnapshot">;
  submissions: Pick<SubmissionService, "events">;
  checkIntervalMs: number;
  now(): number;
}

export function createMetrics(dependencies: MetricsDependencies, extraGauges: GaugeDefinition[]): Registry {
  const { publisher } = dependencies;
  const registry = new Registry();
  collectDefaultMetrics({ register: registry, eventLoopMonitoringPrecision: 50 });
  registerEventMetrics(registry, dependencies);
  for (const gauge of [...defineGauges(dependencies), ...extraGauges]) registerGauge(registry, gauge);
  registerCountGauge(registry, { name: "isto_servers", help: "Listed servers, by status" }, "status", STATUSES, () =>
    publisher.getSnapshot().entries.flatMap(({ servers }) => servers.map(({ observed }) => observed.status)),
  );
  registerCountGauge(
    registry,
    { name: "isto_verdicts", help: "A mirror's hosts, by verdict" },
    "verdict",
    VERDICTS,
    () => publisher.getSnapshot().report.hosts.map(({ verdict }) => verdict),
  );
  return registry;
}

function registerEventMetrics(registry: Registry, { checker, submissions }: MetricsDependencies): void {
  const registers = [registry];
  const checkCounter = new Counter({
    name: "isto_checks_total",
    help: "Host checks, by outcome",
    labelNames: ["outcome"],
    registers,
  });
  const checkDuration = new Histogram({
    name: "isto_check_seconds",
    help: "Duration of host checks",
    buckets: [0.1, 0.3, 1, 3, 10, 30, 60],
    registers,
  });
  const submissionCounter = new Counter({
    name: "isto_submissions_total",
    help: "Submissions, by result: listed, or the code of the first problem",
    labelNames: ["code"],
    registers,
  });

  // increase() misses the first increment of a series that does not start at 0.
  for (const outcome of [...STATUSES, "withdrawn"]) checkCounter.inc({ outcome }, 0);
  const submissionCodes = Object.entries(problemKinds).flatMap(([code, { effect }]) =>
    effect === "submission" ? code : [],
  );
  for (const code of ["listed", ...submissionCodes]) submissionCounter.inc({ code }, 0);

  checker.events.on("checked", (check, durationMs) => {
    checkCounter.inc({ outcome: getCheckOutcome(check) });
    checkDuration.observe(durationMs / SECOND);
  });
  submissions.events.on("submitted", (code) => submissionCounter.inc({ code }));
}

function defineGauges({ db, hosts, checker, publisher, checkIntervalMs, now }: MetricsDependencies): GaugeDefinition[] {
  return [
    { name: "isto_entries", help: "Entries in registry.json", getValue: () => publisher.getSnapshot().entries.length },
    {
      name: "isto_overdue_entries",
      help: "Hosts that have been due for more than a tenth of the check interval",
      getValue: () => hosts.list().filter(({ dueAt }) => now() - dueAt > checkIntervalMs / 10).length,
    },
    {
      name: "isto_snapshot_age_seconds",
      help: "Age of the served list",
      getValue: () => (now() - Date.parse(publisher.getSnapshot().generatedAt)) / SECOND,
    },
    { name: "isto_ready", help: "1 once a list is published", getValue: () => (publisher.getSnapshot().list ? 1 : 0) },
    {
      name: "isto_network_suspected",
      help: "1 while check results are deferred because no holder is reachable",
      getValue: () => Number(checker.isOutageSuspected()),
    },
    {
      name: "isto_upstream_problem",
      help: "1 while the report has an upstream problem",
      getValue: () => (publisher.getSnapshot().report.upstream?.problem ? 1 : 0),
    },
    {
      name: "isto_split_views",
      help: "Peers that received a different list from upstream",
      getValue: () => publisher.getSnapshot().report.peers.filter(({ splitView }) => splitView).length,
    },
    {
      name: "isto_new_hosts_today",
      help: "Submissions counted against today's quota of new hosts",
      getValue: () => getNewHostCount(db, now()),
    },
    {
      name: "isto_submissions_paused",
      help: "1 while submissions of new hosts are paused",
      getValue: async () => Number(await areSubmissionsPaused(db)),
    },
  ];
}

/** A gauge whose query fails or hangs reports NaN, so that scrapes succeed during a database outage. */
function registerGauge(registry: Registry, { name, help, getValue }: GaugeDefinition): void {
  const gauge: Gauge = new Gauge({
    name,
    help,
    registers: [registry],
    async collect() {
      const value = raceWithSignal(Promise.resolve(getValue()), AbortSignal.timeout(GAUGE_TIMEOUT_MS));
      gauge.set(await value.catch(() => Number.NaN));
    },
  });
}

/** One series per label value, counting its occurrences in `listValues()`. */
function registerCountGauge(
  registry: Registry,
  description: { name: string; help: string },
  labelName: string,
  labelValues: readonly string[],
  listValues: () => string[],
): void {
  const gauge: Gauge = new Gauge({
    ...description,
    labelNames: [labelName],
    registers: [registry],
    collect() {
      const values = listValues();
      for (const labelValue of labelValues) {
        gauge.set({ [labelName]: labelValue }, values.filter((value) => value === labelValue).length);
      }
    },
  });
}

/** A host's outcome is the status of its best server. */
function getCheckOutcome(check: HostCheck): string {
  if (check.kind !== "checked") return check.kind === "withdrawn" ? check.kind : check.status;
  return STATUSES.find((status) => check.servers.some((server) => server.status === status)) ?? "unchecked";
}
