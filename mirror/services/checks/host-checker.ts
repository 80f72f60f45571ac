import { EventEmitter } from "node:events";
import type { Logger } from "pino";
import type { CheckPool } from "../../../discovery/check/check-pool.ts";
import type { HttpClient } from "../../../net/http/http-client.ts";
import { limits, MINUTE } from "../../../schemas/rules/limits.ts";
import type { RegistryServerConfig } from "../../config.ts";
import type { HostRepository } from "../../db/host-repository.ts";
import type { LeaseManager } from "../../db/lease-manager.ts";
import { saveWithdrawal } from "../../db/withdrawal-repository.ts";
import { getCheckLeaseName } from "../../domain/check-lease-name.ts";
import { scheduleNextCheck } from "../../domain/due-time.ts";
import { applyCheck } from "../../domain/status.ts";
import type { HostChecker, RegistryMode } from "../interfaces.ts";
import { createOutageDetector } from "./outage-detector.ts";

export interface HostCheckerDependencies {
  config: Pick<RegistryServerConfig, "checkIntervalMs">;
  hosts: HostRepository;
  leases: LeaseManager;
  mode: Pick<RegistryMode, "applyCheckResult" | "loadChanges">;
  httpClient: HttpClient;
  checkPool: Pick<CheckPool, "checkHost">;
  logger: Logger;
  now(): number;
}

export function createHostChecker(dependencies: HostCheckerDependencies): HostChecker {
  const { config, hosts, leases, mode, httpClient, checkPool, logger, now } = dependencies;
  const outageDetector = createOutageDetector({ hosts, httpClient, logger });
  const events: HostChecker["events"] = new EventEmitter();

  const runCheck: HostChecker["runCheck"] = async (host, signal) => {
    const startedAt = performance.now();
    const check = await checkPool.checkHost(host, signal);
    const durationMs = performance.now() - startedAt;
    events.emit("checked", check, durationMs);
    return { check, slow: durationMs > limits.slowCheckMs };
  };

  const applyCheckResult: HostChecker["applyCheckResult"] = (record, { check, slow }, hasCapacityFor) => {
    const time = now();
    const checkedRecord = applyCheck(record, check, { now: time, slow, hasCapacityFor });
    const schedule = { now: time, intervalMs: config.checkIntervalMs, jitter: Math.random() };
    return mode.applyCheckResult(scheduleNextCheck(record, checkedRecord, schedule), time);
  };

  const saveCheckResult: HostChecker["saveCheckResult"] = async (host, result, signal) => {
    const previous = hosts.get(host);
    if (!previous) return;
    if (await outageDetector.shouldDeferResult(previous, result.check, signal)) {
      const dueAt = now() + Math.min(MINUTE, config.checkIntervalMs);
      await hosts.update(host, (record) => record && { ...record, dueAt });
      return;
    }
    const isWithdrawn = result.check.kind === "withdrawn";
    await mode.loadChanges();
    await hosts.update(host, async (record, { transaction, hasCapacityFor }) => {
      if (record?.entry && isWithdrawn) await saveWithdrawal(transaction, host, now());
      return record && applyCheckResult(record, result, hasCapacityFor);
    });
    if (previous.entry && isWithdrawn) logger.info({ host }, "holder withdrawn");
  };

  return {
    runCheck,
    applyCheckResult,
    saveCheckResult,
    checkNow: (host) =>
      leases.run(getCheckLeaseName(host), async (signal) =>
        saveCheckResult(host, await runCheck(host, signal), signal),
      ),
    isOutageSuspected: outageDetector.isOutageSuspected,
    events,
  };
}
