import { parseVerifierKey } from "../../../discovery/log/verifier-key.ts";
import type { Source } from "../../../discovery/registry/source.ts";
import { IstoError } from "../../../schemas/rules/errors.ts";
import { quoteText } from "../../../schemas/rules/text.ts";
import type { Store } from "../../db/types.ts";
import {
  deleteUpstreamLog,
  storedUpstreamLog,
  type UpstreamLogState,
} from "../../db/witness/upstream-log-repository.ts";
import { withWriteLock } from "../../db/write-lock.ts";
import { type LogAuditContext, recordLogFinding } from "./log-findings.ts";

const ACCEPT_INSTRUCTION = "The mirror's operator can accept that with isto admin accept-log.";

/**
 * Applies the log key that upstream announces with its list. The first origin is trusted, and so is a new key for it.
 * Another origin is a reset, which needs the operator. Resolves to no state if upstream has never had a log.
 */
export async function updateLogTrust(
  context: LogAuditContext,
  { log: pinnedLog }: Source,
  announcedKey: string | undefined,
): Promise<{ state?: UpstreamLogState; problem?: string }> {
  const { store, upstreamUrl } = context;
  const announcedOrigin = announcedKey && tryGetOrigin(announcedKey);
  let state = await storedUpstreamLog.read(store.db);
  if (state?.upstreamUrl !== upstreamUrl) {
    const logKey = pinnedLog?.keys[0] ?? (announcedOrigin ? announcedKey : undefined);
    state = await replaceTrustedLog(store, state, logKey ? { upstreamUrl, logKey } : undefined);
  }
  if (!state) return {};

  const origin = parseVerifierKey(state.logKey).name;
  const updated: UpstreamLogState =
    announcedKey && announcedOrigin === origin
      ? { ...state, logKey: announcedKey, pendingLogKey: undefined }
      : { ...state, pendingLogKey: (announcedOrigin && announcedKey) || null };
  if (updated.logKey !== state.logKey || updated.pendingLogKey !== state.pendingLogKey) {
    await storedUpstreamLog.write(store.db, updated);
  }
  if (updated.pendingLogKey === undefined) return { state: updated };

  const newCheckpoint =
    updated.pendingLogKey && (await context.logClient.fetchCheckpoint(updated.pendingLogKey).catch(() => undefined));
  const description = announcedOrigin
    ? `Upstream has replaced its log ${quoteText(origin)} with a new one, ${quoteText(announcedOrigin)}.`
    : `Upstream no longer announces its log ${quoteText(origin)}.`;
  const checkpoints = [state.checkpoint || [], newCheckpoint || []].flat();
  await recordLogFinding(context, `${origin} ${announcedOrigin}`, { kind: "reset", description, checkpoints });
  return { problem: `${description} ${ACCEPT_INSTRUCTION}` };
}

/** Trusts the log that upstream now announces, if any. The caller holds the sync lease. */
export async function acceptPendingLog(store: Store): Promise<void> {
  const state = await storedUpstreamLog.read(store.db);
  if (state?.pendingLogKey === undefined) throw new IstoError("refused", "Upstream has not replaced its log.");
  const { upstreamUrl, pendingLogKey: logKey } = state;
  await replaceTrustedLog(store, state, logKey ? { upstreamUrl, logKey } : undefined);
}

/** The stored tree is retained if the origin stays the same, as when only upstream's URL has changed. */
async function replaceTrustedLog(
  store: Store,
  previous: UpstreamLogState | undefined,
  next: UpstreamLogState | undefined,
): Promise<UpstreamLogState | undefined> {
  if (!previous && !next) return undefined;
  const isSameOrigin = previous && next && tryGetOrigin(previous.logKey) === tryGetOrigin(next.logKey);
  const state = isSameOrigin ? { ...previous, ...next } : next;
  await withWriteLock(store, async (transaction) => {
    if (!isSameOrigin) await deleteUpstreamLog(transaction);
    if (state) await storedUpstreamLog.write(transaction, state);
  });
  return state;
}

function tryGetOrigin(logKey: string): string | undefined {
  try {
    const { role, name } = parseVerifierKey(logKey);
    return role === "log" ? name : undefined;
  } catch {
    return undefined;
  }
}
