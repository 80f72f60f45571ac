import type { Logger } from "pino";
import type { HostCheck } from "../../../discovery/check/check-result.ts";
import { fetchDescriptor } from "../../../discovery/descriptor/fetch-descriptor.ts";
import type { HttpClient } from "../../../net/http/http-client.ts";
import { getRegistrableDomain } from "../../../schemas/rules/scope.ts";
import { singleFlight } from "../../../util/single-flight.ts";
import type { HostRepository } from "../../db/host-repository.ts";
import { type HostRecord, isActive } from "../../domain/host-record.ts";

const MIN_PROBE_COUNT = 2;
const MAX_PROBE_COUNT = 19;
const CONNECTION_FAILURE_CODES = ["dns", "connection", "connect-timeout"];

/** Distinguishes a holder's outage from a local network outage, during which every holder appears to be down. */
export interface OutageDetector {
  /** Whether the result must be discarded and the check repeated later. */
  shouldDeferResult(record: HostRecord, check: HostCheck, signal: AbortSignal): Promise<boolean>;
  isOutageSuspected(): boolean;
}

export interface OutageDetectorDependencies {
  hosts: Pick<HostRepository, "list">;
  httpClient: HttpClient;
  logger: Logger;
}

export function createOutageDetector({ hosts, httpClient, logger }: OutageDetectorDependencies): OutageDetector {
  let isSuspected = false;

  async function probeHost(host: string, signal: AbortSignal): Promise<void> {
    const result = await fetchDescriptor(httpClient, host, { signal });
    if (isConnectionFailure(result)) throw new Error(`Cannot connect to ${host}`);
  }

  /** Probes one other domain, which is nearly always enough, and then the rest concurrently. */
  const detectOutage = singleFlight(async (failedHost: string, signal: AbortSignal): Promise<boolean> => {
    const probeHosts = selectProbeHosts(hosts.list(), failedHost);
    const [firstHost, ...otherHosts] = probeHosts;
    if (!firstHost || probeHosts.length < MIN_PROBE_COUNT) return false;
    try {
      await probeHost(firstHost, signal).catch(() => Promise.any(otherHosts.map((host) => probeHost(host, signal))));
      return false;
    } catch {
      return !signal.aborted;
    }
  });

  function setOutageSuspected(value: boolean): void {
    if (value && !isSuspected)
      logger.error("no holder is reachable; local network outage suspected, deferring results");
    if (!value && isSuspected) logger.info("a holder is reachable again; no longer deferring results");
    isSuspected = value;
  }

  return {
    isOutageSuspected: () => isSuspected,
    async shouldDeferResult(record, check, signal) {
      // During an outage, a descriptor that was fetched can mean that the outage has ended.
      const shouldProbe = isSuspected ? check.kind === "checked" : isActive(record.entry) || !record.lastCheck;
      if (!isConnectionFailure(check)) setOutageSuspected(false);
      else if (shouldProbe) setOutageSuspected(await detectOutage(record.host, signal));
      return isSuspected;
    },
  };
}

/** An outage that begins during a check fails its servers, although its descriptor was fetched. */
function isConnectionFailure(check: HostCheck | { kind: "valid" }): boolean {
  const results = check.kind === "checked" ? check.servers : check.kind === "unusable" ? [check] : [];
  return results.some(({ problems }) => problems.some(({ code }) => CONNECTION_FAILURE_CODES.includes(code)));
}

/** Selects one active host per registrable domain other than `failedHost`'s, starting at a random index. */
function selectProbeHosts(records: readonly HostRecord[], failedHost: string): string[] {
  const domains = new Set([getRegistrableDomain(failedHost)]);
  const probeHosts: string[] = [];
  const startIndex = Math.floor(Math.random() * records.length);
  for (let offset = 0; offset < records.length && probeHosts.length < MAX_PROBE_COUNT; offset++) {
    const { host, entry } = records[(startIndex + offset) % records.length] as HostRecord;
    if (!isActive(entry) || domains.has(getRegistrableDomain(host))) continue;
    domains.add(getRegistrableDomain(host));
    probeHosts.push(host);
  }
  return probeHosts;
}
