import { getBlockError } from "../../mirror/domain/exclusion.ts";
import type { HostListingOutcome } from "../../mirror/services/moderation/exclusion-service.ts";
import { iterateInBatches } from "../../util/iterate-in-batches.ts";
import { readHostList } from "./host-list.ts";

const BATCH_SIZE = 500;

type BatchSender = (hosts: string[]) => Promise<object>;

/** Sets the exit code to 1 if a host is refused or a line is skipped. */
export async function importHostList(file: string, sendBatch: BatchSender): Promise<object> {
  const { hosts, skipped } = await readHostList(file, "import");
  const refusedHosts: HostListingOutcome[] = [];
  for await (const batch of iterateInBatches(hosts, BATCH_SIZE)) {
    const result = (await sendBatch(batch)) as { hosts: HostListingOutcome[] };
    refusedHosts.push(...result.hosts.filter(({ listed }) => !listed));
  }
  if (refusedHosts.length + skipped.length > 0) process.exitCode = 1;
  return { listed: hosts.length - refusedHosts.length, refused: refusedHosts, skipped };
}

/** Sets the exit code to 1 if a line is skipped. */
export async function blockHostList(file: string, sendBatch: BatchSender): Promise<object> {
  const { hosts, skipped } = await readHostList(file, "block");
  const domains = hosts.filter((host) => !getBlockError(host));
  skipped.push(...hosts.flatMap((host) => getBlockError(host) ?? []));
  const results: { alreadyBlocked?: string[]; removed?: string[]; wouldRemove?: string[] }[] = [];
  for await (const batch of iterateInBatches(domains, BATCH_SIZE)) results.push(await sendBatch(batch));
  if (skipped.length > 0) process.exitCode = 1;
  const blockedBefore = new Set(results.flatMap((result) => result.alreadyBlocked ?? []));
  const newDomains = domains.filter((domain) => !blockedBefore.has(domain));
  const outcome = results[0]?.wouldRemove
    ? { wouldBlock: newDomains, wouldRemove: results.flatMap(({ wouldRemove = [] }) => wouldRemove) }
    : { blocked: newDomains.length, removed: results.flatMap(({ removed = [] }) => removed) };
  return { ...outcome, alreadyBlocked: blockedBefore.size, skipped };
}
