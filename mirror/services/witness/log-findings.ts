import type { Logger } from "pino";
import type { LogFinding } from "../../../discovery/evidence/evidence-schema.ts";
import { hashText } from "../../../discovery/log/leaf.ts";
import type { Store } from "../../db/types.ts";
import { type SignedListFile, saveLogFinding } from "../../db/witness/finding-repository.ts";
import type { LogClient } from "./log-client.ts";

/** What one sync needs to read and audit upstream's log. */
export interface LogAuditContext {
  store: Store;
  upstreamUrl: string;
  logClient: LogClient;
  logger: Logger;
  now(): number;
}

/** Stores and logs `finding` once per `identity`. Resolves to its description, which is the sync's problem. */
export async function recordLogFinding(
  { store, logger, now }: LogAuditContext,
  identity: string,
  finding: Omit<LogFinding, "recordedAt" | "signedList">,
  list?: SignedListFile,
): Promise<string> {
  const { kind, description } = finding;
  const recordedAt = new Date(now()).toISOString();
  if (await saveLogFinding(store, hashText(identity), { recordedAt, ...finding }, list)) {
    logger.error({ kind, description }, "upstream contradicts its transparency log");
  }
  return description;
}
