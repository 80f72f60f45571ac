import type { Logger } from "pino";
import { limits } from "../../../schemas/rules/limits.ts";
import { sanitizeText } from "../../../schemas/rules/text.ts";
import type { AuditEntry } from "../../db/audit-log-repository.ts";
import type { HostRepository } from "../../db/host-repository.ts";
import type { Db } from "../../db/types.ts";
import type { SnapshotPublisher } from "../interfaces.ts";
import { withAuditLog } from "./audit-log.ts";

export interface CommandRunnerDependencies {
  db: Db;
  hosts: Pick<HostRepository, "loadChanges">;
  publisher: Pick<SnapshotPublisher, "publishNow">;
  logger: Logger;
  now(): number;
}

/** Runs an admin command on current data. With `auditFields`, it is audited and its changes are published. */
export type CommandRunner = (
  runCommand: () => Promise<object>,
  auditFields?: Omit<AuditEntry, "at">,
) => Promise<object>;

export function createCommandRunner({ db, hosts, publisher, logger, now }: CommandRunnerDependencies): CommandRunner {
  return async (runCommand, auditFields) => {
    await hosts.loadChanges();
    if (!auditFields) return runCommand();
    const fields = {
      ...auditFields,
      actor: sanitizeText(auditFields.actor),
      reason: sanitizeText(auditFields.reason, limits.holderTextLength),
    };
    const result = await withAuditLog(db, { ...fields, at: now() }, runCommand);
    logger.info(fields, "admin command completed");
    await publisher.publishNow();
    return result;
  };
}
