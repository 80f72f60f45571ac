import { listLogFindings } from "../../db/witness/finding-repository.ts";
import { storedUpstreamLog } from "../../db/witness/upstream-log-repository.ts";
import { createVerdictContext, type SyncState } from "../../domain/sync-state.ts";
import { createLogClient } from "../witness/log-client.ts";
import type { SyncContext, SyncListDependencies } from "./sync-context.ts";
import { syncFromLog } from "./sync-from-log.ts";
import { syncFullList } from "./sync-full-list.ts";

/** Reads upstream once, and resolves to the new state. If the list is unusable, the stored claims are unchanged. */
export async function syncList(
  dependencies: SyncListDependencies,
  previous: SyncState,
  signal: AbortSignal,
): Promise<SyncState> {
  const { mirror, store, httpClient } = dependencies;
  const now = dependencies.now();
  const upstreamUrl = mirror.upstream.url;
  const logClient = createLogClient(httpClient, upstreamUrl, signal);
  const context: SyncContext = { ...dependencies, upstreamUrl, logClient, signal };
  const attempt = { ...previous, attemptedAt: now, clockMs: createVerdictContext(previous, mirror, now).clockMs };

  const logState = await storedUpstreamLog.read(store.db);
  const state =
    (logState && (await syncFromLog(context, attempt, logState))) ??
    (await syncFullList(context, attempt, { isConditional: !logState }));
  signal.throwIfAborted();
  const findings = await listLogFindings(store.db);
  const logFindings = findings.map(({ kind, recordedAt, description }) => ({ kind, recordedAt, description }));
  return { ...state, logFindings: logFindings.length > 0 ? logFindings : undefined };
}
