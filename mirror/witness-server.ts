import type { FastifyInstance } from "fastify";
import type { RegistryServerConfig } from "./config.ts";
import type { HostRepository } from "./db/host-repository.ts";
import type { Store } from "./db/types.ts";
import type { AdminCommand, GaugeDefinition } from "./http/admin/admin-command.ts";
import { createWitnessCommands, defineWitnessGauges } from "./http/admin/witness-commands.ts";
import { registerWitnessRoutes } from "./http/witness-routes.ts";
import { exportEvidence } from "./services/evidence/export-evidence.ts";
import type { SnapshotPublisher, UpstreamSync } from "./services/interfaces.ts";
import { createWitness } from "./services/witness/witness.ts";
import { loadWitnessSigner } from "./services/witness/witness-key.ts";

export interface WitnessServerDependencies {
  config: RegistryServerConfig;
  store: Store;
  hosts: HostRepository;
  publisher: SnapshotPublisher;
  upstream?: UpstreamSync | undefined;
  now(): number;
}

/** On a mirror, constructs the witness and the evidence export, and adds their routes to `app`. */
export async function registerWitnessServer(
  app: FastifyInstance,
  { config, store, hosts, publisher, upstream, now }: WitnessServerDependencies,
): Promise<{ adminCommands: AdminCommand[]; gauges: GaugeDefinition[] }> {
  const gauges = defineWitnessGauges(publisher, now);
  const { publicUrl, mirror } = config;
  if (!mirror || !upstream) return { adminCommands: createWitnessCommands(undefined), gauges };

  const upstreamUrl = mirror.upstream.url;
  const signer = await loadWitnessSigner(store, publicUrl);
  const witness = createWitness({ store, upstreamUrl, signer, requestSync: upstream.requestSync, now });
  const exportDependencies = { db: store.db, hosts, witnessSigner: signer, publicUrl, upstreamUrl, now };
  registerWitnessRoutes(app, { witness, exportEvidence: (host) => exportEvidence(exportDependencies, host) });
  return { adminCommands: createWitnessCommands({ witness, upstream }), gauges };
}
