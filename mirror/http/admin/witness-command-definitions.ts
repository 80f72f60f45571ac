import type { AdminCommandDefinition } from "./admin-command.ts";

export const witnessCommandDefinitions = {
  "witness-key": { summary: "on a mirror, print the verifier key of its cosignatures, for upstream's --witness" },
  "accept-log": { summary: "on a mirror, follow and cosign the new log that upstream has started", isAudited: true },
} as const satisfies Record<string, AdminCommandDefinition>;
