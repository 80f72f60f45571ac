import type { HostRepository } from "../../db/host-repository.ts";
import { getListedEntry } from "../../domain/host-record.ts";
import { needsContent } from "../../domain/verdict.ts";
import type { HostChecker } from "../interfaces.ts";
import { createUnknownHostError } from "./host-inspector.ts";

export interface KeptHostDependencies {
  hosts: Pick<HostRepository, "get" | "update">;
  checker: Pick<HostChecker, "checkNow">;
}

/** Sets whether a mirror lists `host` even if upstream omits it. Resolves to whether the host is now listed. */
export async function setHostKept(
  { hosts, checker }: KeptHostDependencies,
  host: string,
  isKept: boolean,
): Promise<boolean> {
  const updated = await hosts.update(
    host,
    (record) => record?.comparison && { ...record, comparison: { ...record.comparison, kept: isKept || undefined } },
  );
  if (!updated) throw createUnknownHostError(host);
  if (isKept && needsContent(updated)) await checker.checkNow(host);
  const record = hosts.get(host);
  return Boolean(record && getListedEntry(record));
}
