import type { SetupState } from "../../domain/adcp/principal-record.ts";
import type { Snapshot } from "../../services/interfaces.ts";

/** "withheld": the feed grant or the destination ended. "denied": the destination refused a write. */
export type DeliveryOutcome = "delivered" | "withheld" | "denied";

/** One destination generation, on one transport. Denied access is a result; a transient failure rejects. */
export interface DestinationClient {
  /** Whether the caller has proved control of the location. Nothing is written before that. */
  hasProof(): Promise<boolean>;
  /** Verifies that the registry can write to the location. */
  runProbe(): Promise<SetupState>;
  deliverSnapshot(snapshot: Snapshot, isAuthorized: () => Promise<boolean>): Promise<DeliveryOutcome>;
}
