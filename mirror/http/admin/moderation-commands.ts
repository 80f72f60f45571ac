import { parseHost } from "../../../schemas/rules/hosts.ts";
import { limits } from "../../../schemas/rules/limits.ts";
import type { RemovalClass } from "../../../schemas/rules/removal-class.ts";
import { findExclusion } from "../../db/exclusion-repository.ts";
import type { HostRepository } from "../../db/host-repository.ts";
import { areSubmissionsPaused, setSubmissionsPaused } from "../../db/submission-repository.ts";
import type { Db } from "../../db/types.ts";
import type { Exclusion } from "../../domain/exclusion.ts";
import type { HostChecker } from "../../services/interfaces.ts";
import { readAuditLog } from "../../services/moderation/audit-log.ts";
import type { ExclusionService } from "../../services/moderation/exclusion-service.ts";
import { createUnknownHostError, type HostInspector } from "../../services/moderation/host-inspector.ts";
import { getNewHostCount } from "../../services/submissions/daily-quota.ts";
import type { SubmissionLimiter } from "../../services/submissions/submission-limiter.ts";
import { type AdminCommand, bindAdminCommands } from "./admin-command.ts";
import { moderationCommandDefinitions } from "./command-definitions.ts";
import { parseAuditFilter, parseRangeOptions } from "./query-options.ts";

const DEFAULT_LISTING_COUNT = 50;

export interface ModerationCommandsDependencies {
  db: Db;
  hosts: Pick<HostRepository, "get">;
  checker: Pick<HostChecker, "checkNow">;
  exclusions: ExclusionService;
  inspector: HostInspector;
  limiter: Pick<SubmissionLimiter, "resetQuota">;
  now(): number;
}

export function createModerationCommands(dependencies: ModerationCommandsDependencies): AdminCommand[] {
  const { db, hosts, checker, exclusions, inspector, limiter, now } = dependencies;

  async function excludeHosts(
    kind: Exclusion["kind"],
    args: string[],
    { class: removalClass = "unspecified", dryRun: isDryRun }: { class?: RemovalClass; dryRun?: boolean },
  ): Promise<object> {
    const coveredHosts = await exclusions.excludeHosts(args.map(parseHost), { kind, removalClass, isDryRun });
    return isDryRun ? { wouldRemove: coveredHosts } : { kind, class: removalClass, removed: coveredHosts };
  }

  async function getSubmissionState(): Promise<object> {
    return {
      paused: await areSubmissionsPaused(db),
      newHostsToday: await getNewHostCount(db, now()),
      newHostsPerDay: limits.newHostsPerDay,
    };
  }

  return bindAdminCommands(moderationCommandDefinitions, {
    explain: ({ args: [host] }) => inspector.explainHost(host),
    async recheck({ args: [host] }) {
      if (!hosts.get(host)) throw createUnknownHostError(host);
      await checker.checkNow(host);
      return inspector.explainHost(host);
    },
    remove: async ({ args, options }) => ({ host: args[0], ...(await excludeHosts("removed", args, options)) }),
    block: async ({ args, options }) => ({ host: args[0], ...(await excludeHosts("blocked", args, options)) }),
    async "block-file"({ args, options }) {
      const alreadyBlocked: string[] = [];
      for (const domain of args.map(parseHost)) {
        if ((await findExclusion(db, domain))?.kind === "blocked") alreadyBlocked.push(domain);
      }
      return { alreadyBlocked, ...(await excludeHosts("blocked", args, options)) };
    },
    reinstate: async ({ args: [host] }) => ({ host, ...(await exclusions.reinstateHost(host)) }),
    import: async ({ args }) => ({ hosts: await exclusions.importHosts(args.map(parseHost)) }),
    async listings({ options }) {
      const { since, limit = DEFAULT_LISTING_COUNT } = parseRangeOptions(options, now());
      return { listings: inspector.listRecentListings({ since, limit }) };
    },
    exclusions: async () => ({ exclusions: await inspector.listExclusions() }),
    submissions: getSubmissionState,
    "pause-submissions": () => setSubmissionsPaused(db, true).then(getSubmissionState),
    "resume-submissions": () => setSubmissionsPaused(db, false).then(getSubmissionState),
    "reset-quota": () => limiter.resetQuota().then(getSubmissionState),
    trail: async ({ options }) => ({ trail: await readAuditLog(db, parseAuditFilter(options, now())) }),
  });
}
