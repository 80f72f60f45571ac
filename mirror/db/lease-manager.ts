import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { DEFAULT_TIMINGS } from "../config.ts";
import type { Store } from "./types.ts";

const ACQUIRE_RETRY_DELAY_MS = 20;

/** Must stop when `signal` aborts, which means that the lease was lost or the server is stopping. */
type LeasedTask<Result> = (signal: AbortSignal) => Promise<Result>;

/** Named mutual exclusion across instances. The leases of a dead instance expire. */
export interface LeaseManager {
  /** Whether this instance holds the lease or is waiting for it. */
  isBusy(name: string): boolean;
  /** Runs `task` under the lease, or resolves to undefined if the lease is taken. */
  tryRun<Result>(name: string, task: LeasedTask<Result>): Promise<{ result: Result } | undefined>;
  /** Waits for the lease, and runs `task` under it. */
  run<Result>(name: string, task: LeasedTask<Result>): Promise<Result>;
}

export function createLeaseManager(
  { db, isShared }: Store,
  now: () => number,
  shutdownSignal: AbortSignal,
  durationMs = DEFAULT_TIMINGS.leaseDurationMs,
): LeaseManager {
  const controllers = new Map<string, AbortController>();
  const awaitedNames = new Set<string>();
  shutdownSignal.addEventListener("abort", () => {
    for (const controller of controllers.values()) controller.abort(shutdownSignal.reason);
  });

  /** Also renews a lease that `owner` already holds. */
  async function acquireLease(name: string, owner: string): Promise<boolean> {
    const lease = { owner, expires_at: now() + durationMs };
    const row = await db
      .insertInto("leases")
      .values({ name, ...lease })
      .onConflict((conflict) =>
        conflict
          .column("name")
          .doUpdateSet(lease)
          .where((row) => row.or([row("leases.owner", "=", owner), row("leases.expires_at", "<=", now())])),
      )
      .returning("name")
      .executeTakeFirst();
    return row !== undefined;
  }

  async function runWithDatabaseLease<Result>(name: string, controller: AbortController, task: LeasedTask<Result>) {
    const owner = randomUUID();
    if (!(await acquireLease(name, owner))) return undefined;
    const abortTask = (): void => controller.abort(new Error(`Lost the lease "${name}"`));
    // If no renewal succeeds, the task is aborted before another instance can acquire the lease.
    const expiryTimer = setTimeout(abortTask, durationMs * 0.8);
    const renewalTimer = setInterval(() => {
      acquireLease(name, owner).then((isRenewed) => (isRenewed ? expiryTimer.refresh() : abortTask()), ignoreError);
    }, durationMs / 4);
    try {
      return { result: await task(controller.signal) };
    } finally {
      clearInterval(renewalTimer);
      clearTimeout(expiryTimer);
      await db.deleteFrom("leases").where("name", "=", name).where("owner", "=", owner).execute().catch(ignoreError);
    }
  }

  async function tryRun<Result>(name: string, task: LeasedTask<Result>): Promise<{ result: Result } | undefined> {
    shutdownSignal.throwIfAborted();
    if (controllers.has(name)) return undefined;
    const controller = new AbortController();
    controllers.set(name, controller);
    try {
      return isShared ? await runWithDatabaseLease(name, controller, task) : { result: await task(controller.signal) };
    } finally {
      controllers.delete(name);
    }
  }

  async function run<Result>(name: string, task: LeasedTask<Result>): Promise<Result> {
    for (;;) {
      const outcome = await tryRun(name, task).finally(() => awaitedNames.delete(name));
      if (outcome) return outcome.result;
      awaitedNames.add(name);
      await sleep(ACQUIRE_RETRY_DELAY_MS);
    }
  }

  return { isBusy: (name) => controllers.has(name) || awaitedNames.has(name), tryRun, run };
}

function ignoreError(): void {}
