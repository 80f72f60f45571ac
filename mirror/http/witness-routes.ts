import type { FastifyInstance } from "fastify";
import pLimit from "p-limit";
import type { EvidenceFile } from "../../discovery/evidence/evidence-file.ts";
import { EVIDENCE_PATH } from "../../discovery/evidence/evidence-schema.ts";
import { parseHost } from "../../schemas/rules/hosts.ts";
import { MAX_CHECKPOINT_BYTES } from "../services/witness/log-client.ts";
import type { Witness } from "../services/witness/witness.ts";
import { getBodyText } from "./fastify-app.ts";

export interface WitnessRoutesDependencies {
  witness: Witness;
  exportEvidence(host: string): Promise<EvidenceFile | undefined>;
}

/** The routes that only a mirror has. */
export function registerWitnessRoutes(app: FastifyInstance, { witness, exportEvidence }: WitnessRoutesDependencies) {
  // An export may hold several lists in memory.
  const runSerially = pLimit(1);

  app.post("/witness/add-checkpoint", { bodyLimit: MAX_CHECKPOINT_BYTES }, async (request, reply) => {
    const result = await witness.addCheckpoint(getBodyText(request));
    reply.code(result.status);
    // A Buffer, because Fastify adds a charset to the type of a string.
    if (result.status === 409) return reply.type("text/x.tlog.size").send(Buffer.from(`${result.cosignedSize}\n`));
    return reply.type("text/plain").send(result.status === 200 ? result.cosignature : `${result.message}\n`);
  });

  app.get<{ Params: { host: string } }>(`${EVIDENCE_PATH}/:host`, async (request, reply) => {
    const host = parseHost(request.params.host);
    const file = await runSerially(exportEvidence, host);
    reply.header("cache-control", "no-store");
    return file ?? reply.code(404).send({ error: `This mirror has no finding about ${host}.`, findingCount: 0 });
  });
}
