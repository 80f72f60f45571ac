import { EventEmitter } from "node:events";
import type { SubmitReply } from "../../../schemas/json/generated/submit-reply.ts";
import { getErrorMessage } from "../../../schemas/rules/errors.ts";
import { parseHost } from "../../../schemas/rules/hosts.ts";
import { DAY, HOUR, SECOND } from "../../../schemas/rules/limits.ts";
import { createProblem, type Problem } from "../../../schemas/rules/problems.ts";
import { SUBMIT_PATH } from "../../../schemas/rules/protocol.ts";
import { findExclusion } from "../../db/exclusion-repository.ts";
import type { HostRepository } from "../../db/host-repository.ts";
import { areSubmissionsPaused, findRefusedSubmission, startHostWindow } from "../../db/submission-repository.ts";
import type { Db } from "../../db/types.ts";
import { toDayNumber } from "../../domain/history.ts";
import { getListedEntry } from "../../domain/host-record.ts";
import type { HostChecker, SnapshotPublisher } from "../interfaces.ts";
import type { ClientNetwork } from "./client-networks.ts";
import type { SubmissionLimiter } from "./submission-limiter.ts";

export interface SubmissionServiceDependencies {
  db: Db;
  hosts: Pick<HostRepository, "get" | "update" | "loadChanges">;
  checker: Pick<HostChecker, "checkNow">;
  publisher: Pick<SnapshotPublisher, "publishNow" | "publishChanges">;
  limiter: SubmissionLimiter;
  /** Set on a mirror, which takes no new hosts. */
  upstreamUrl?: string | undefined;
  now(): number;
}

export interface SubmissionResult {
  status: 200 | 400 | 403 | 422 | 429 | 503;
  body: SubmitReply;
  retryAfterSeconds?: number;
  /** Set if this submission caused no check, and `body` is the result of the check at this time. */
  previousCheckAt?: number;
}

export interface SubmitOptions {
  clientNetworks: ClientNetwork[];
  /** Within the host's 10 minutes, return the running or previous check's result in place of `host-rate`. */
  shouldReuseResult?: boolean;
}

export interface SubmissionService {
  /** §4. `input` is the host as the client typed it. */
  submitHost(input: string, options: SubmitOptions): Promise<SubmissionResult>;
  /** `code` is `listed` or the first problem's code. */
  events: EventEmitter<{ submitted: [code: string] }>;
}

export function createRefusedResult(status: SubmissionResult["status"], problems: Problem[]): SubmissionResult {
  return { status, body: { listed: false, problems } };
}

export function createSubmissionService(dependencies: SubmissionServiceDependencies): SubmissionService {
  const { db, hosts, checker, publisher, limiter, upstreamUrl, now } = dependencies;
  const events: SubmissionService["events"] = new EventEmitter();

  function createRetryResult(status: 429 | 503, problems: Problem[], retryAt: number): SubmissionResult {
    const retryAfterSeconds = Math.max(1, Math.ceil((retryAt - now()) / SECOND));
    return { ...createRefusedResult(status, problems), retryAfterSeconds };
  }

  function getCurrentResult(host: string): SubmissionResult {
    const record = hosts.get(host);
    const entry = record && getListedEntry(record);
    if (entry) return { status: 200, body: { listed: true, entry } };
    const problems = record?.lastCheck?.problems ?? [];
    return createRefusedResult(422, problems.length > 0 ? problems : [createProblem("withdrawn")]);
  }

  /** A listed host may always resubmit (§9.3). Within its window, the check is scheduled for the window's end. */
  async function resubmitHost(host: string): Promise<SubmissionResult> {
    const openWindow = await startHostWindow(db, host, now());
    if (openWindow) {
      const { endsAt } = openWindow;
      await hosts.update(host, (record) =>
        record && record.recheckBy !== endsAt
          ? { ...record, recheckBy: endsAt, dueAt: Math.min(record.dueAt, endsAt) }
          : record,
      );
      await publisher.publishChanges();
      return { ...getCurrentResult(host), previousCheckAt: hosts.get(host)?.lastCheck?.at };
    }
    await checker.checkNow(host);
    await publisher.publishNow();
    return getCurrentResult(host);
  }

  async function findPreviousResult(host: string, retryAt: number): Promise<SubmissionResult | undefined> {
    await limiter.waitForResult(host);
    await hosts.loadChanges();
    if (getCurrentResult(host).body.listed) {
      await publisher.publishChanges();
      return getCurrentResult(host);
    }
    const refusal = await findRefusedSubmission(db, host);
    return refusal && { ...createRetryResult(429, refusal.problems, retryAt), previousCheckAt: refusal.at };
  }

  async function submitNewHost(host: string, options: SubmitOptions): Promise<SubmissionResult> {
    if (await areSubmissionsPaused(db)) {
      return createRetryResult(503, [createProblem("submissions-paused")], now() + HOUR);
    }
    const result = await limiter.listWithinLimits(host, options.clientNetworks);
    if ("code" in result) {
      const isReusable = options.shouldReuseResult && result.code === "host-rate";
      const previousResult = isReusable ? await findPreviousResult(host, result.retryAt) : undefined;
      return previousResult ?? createRetryResult(429, [createProblem(result.code)], result.retryAt);
    }
    const { outcome, problems } = result;
    if (outcome === "over-quota") return createRetryResult(429, problems, (toDayNumber(now()) + 1) * DAY);
    if (outcome !== "listed") return createRefusedResult(problems[0]?.code === "excluded" ? 403 : 422, problems);
    await publisher.publishNow();
    return getCurrentResult(host);
  }

  async function processSubmission(input: string, options: SubmitOptions): Promise<SubmissionResult> {
    let host: string;
    try {
      host = parseHost(input);
    } catch (error) {
      return createRefusedResult(400, [createProblem("bad-host", { message: getErrorMessage(error) })]);
    }
    if (await findExclusion(db, host)) return createRefusedResult(403, [createProblem("excluded")]);
    await hosts.loadChanges();
    if (getCurrentResult(host).body.listed) return resubmitHost(host);
    if (!upstreamUrl) return submitNewHost(host, options);
    const fix = `Submit the host to the upstream registry, at ${new URL(SUBMIT_PATH, upstreamUrl)}.`;
    return createRefusedResult(422, [createProblem("submit-upstream", { fix })]);
  }

  return {
    events,
    async submitHost(input, options) {
      const result = await processSubmission(input, options);
      events.emit("submitted", result.body.listed ? "listed" : (result.body.problems[0]?.code ?? "unknown"));
      return result;
    },
  };
}
