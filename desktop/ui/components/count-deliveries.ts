import type { DisplayStatus, SendOutcome } from "../../api/types.ts";

const UNCONFIRMED_STATUSES: DisplayStatus[] = ["sending", "unknown", "not_sent", "rejected"];

/** `sentCount` is the number of holders that returned a code. */
export function countDeliveries({ deliveries, pendingHosts = [], unsentHosts = [] }: SendOutcome) {
  return {
    sentCount: deliveries.filter(({ intent }) => !UNCONFIRMED_STATUSES.includes(intent.status)).length,
    holderCount: deliveries.length + pendingHosts.length + unsentHosts.length,
  };
}
