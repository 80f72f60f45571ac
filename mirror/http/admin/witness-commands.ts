import { IstoError } from "../../../schemas/rules/errors.ts";
import { DAY } from "../../../schemas/rules/limits.ts";
import type { SnapshotPublisher, UpstreamSync } from "../../services/interfaces.ts";
import type { Witness } from "../../services/witness/witness.ts";
import { type AdminCommand, bindAdminCommands, type GaugeDefinition } from "./admin-command.ts";
import { witnessCommandDefinitions } from "./witness-command-definitions.ts";

/** `mirror` is undefined on a reference instance. */
export function createWitnessCommands(
  mirror: { witness: Witness; upstream: Pick<UpstreamSync, "acceptLog"> } | undefined,
): AdminCommand[] {
  function requireMirror(): NonNullable<typeof mirror> {
    if (mirror) return mirror;
    throw new IstoError("refused", "Only a mirror is a witness, and this registry has no upstream.");
  }
  return bindAdminCommands(witnessCommandDefinitions, {
    "witness-key": async () => ({ key: requireMirror().witness.verifierKey }),
    "accept-log": () => requireMirror().upstream.acceptLog(),
  });
}

export function defineWitnessGauges(publisher: Pick<SnapshotPublisher, "getSnapshot">, now: () => number) {
  const countRecentFindings = (): number =>
    publisher
      .getSnapshot()
      .report.upstream?.logFindings?.filter(({ recordedAt }) => now() - Date.parse(recordedAt) < DAY).length ?? 0;
  const help = "Forks, resets and other contradictions of upstream's log that were recorded in the last 24 hours";
  return [{ name: "isto_upstream_log_findings", help, getValue: countRecentFindings }] satisfies GaugeDefinition[];
}
