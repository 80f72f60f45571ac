import { formatAttribution } from "../domain/attribution.ts";
import type { RegistryMode } from "./interfaces.ts";

/** A reference instance lists the hosts that were submitted to it, and has no upstream. */
export function createReferenceMode({ publicUrl }: { publicUrl: string }): RegistryMode {
  return {
    applyCheckResult: (record) => (record.lastCheck?.listingStatus === "withdrawn" ? undefined : record),
    getNotReadyReason: async () => undefined,
    getReportSources: () => ({ upstream: null, peers: [] }),
    getAttribution: () => formatAttribution(publicUrl),
    loadChanges: async () => {},
    onChange() {},
  };
}
