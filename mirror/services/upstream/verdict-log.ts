import type { Logger } from "pino";
import type { HostRepository } from "../../db/host-repository.ts";

/** Logs each change of verdict once, on the instance that made it. A new host that is confirmed is not logged. */
export function logVerdictChanges({
  hosts,
  logger,
}: {
  hosts: Pick<HostRepository, "onChange">;
  logger: Logger;
}): void {
  hosts.onChange((before, after) => {
    if (!before?.comparison || !after?.comparison || before.comparison.verdict === after.comparison.verdict) return;
    const { verdict, differences, reason } = after.comparison;
    if (verdict === "confirmed" && !before.lastCheck) return;
    const level = verdict === "differs" || verdict === "omitted" ? "warn" : "info";
    const previousVerdict = before.comparison.verdict;
    logger[level]({ host: after.host, verdict, previousVerdict, differences, reason }, "verdict changed");
  });
}
