import type { Logger } from "pino";
import type { HttpClient } from "../../../net/http/http-client.ts";
import type { MirrorConfig } from "../../config.ts";
import type { HostRepository } from "../../db/host-repository.ts";
import type { Store } from "../../db/types.ts";
import type { LogAuditContext } from "../witness/log-findings.ts";
import type { ClaimWriter } from "./claim-writer.ts";

export interface SyncListDependencies {
  mirror: MirrorConfig;
  store: Store;
  hosts: HostRepository;
  claimWriter: ClaimWriter;
  httpClient: HttpClient;
  logger: Logger;
  now(): number;
}

/** The dependencies of one sync. `signal` aborts when the sync lease is lost. */
export interface SyncContext extends SyncListDependencies, LogAuditContext {
  signal: AbortSignal;
}
