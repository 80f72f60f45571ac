import type { FastifyInstance, FastifyReply } from "fastify";
import { LRUCache } from "lru-cache";
import { schema as descriptorSchema } from "../../schemas/json/generated/holder-descriptor.ts";
import { schema as hostStatusSchema } from "../../schemas/json/generated/host-status.ts";
import { schema as registrySchema } from "../../schemas/json/generated/registry.ts";
import { schema as reportSchema } from "../../schemas/json/generated/report.ts";
import { schema as submitReplySchema } from "../../schemas/json/generated/submit-reply.ts";
import { limits } from "../../schemas/rules/limits.ts";
import { JWKS_PATH } from "../../schemas/rules/protocol.ts";
import type { PublishedFile, Snapshot, SnapshotPublisher } from "../services/interfaces.ts";
import { createFileSender, type FileSender, matchesEtag } from "./file-sender.ts";

const SCHEMAS_BY_FILE_NAME = {
  "holder-descriptor.schema.json": descriptorSchema,
  "registry.schema.json": registrySchema,
  "report.schema.json": reportSchema,
  "submit-reply.schema.json": submitReplySchema,
  "host-status.schema.json": hostStatusSchema,
};
export const CACHE_REVALIDATE = "public, no-cache";
export const CACHE_IMMUTABLE = "public, max-age=31536000, immutable";

export interface DocumentRoutesDependencies {
  publisher: Pick<SnapshotPublisher, "getSnapshot" | "loadFile">;
  getJwks(): Promise<object>;
}

/** The signed files, the public keys and the JSON Schemas. */
export function registerDocumentRoutes(app: FastifyInstance, { publisher, getJwks }: DocumentRoutesDependencies): void {
  // Concurrent downloads of a replaced snapshot share one decompressed copy.
  const replacedFiles = new LRUCache<string, PublishedFile>({
    maxSize: limits.replacedSnapshotBytes,
    sizeCalculation: ({ body }) => body.length,
    ttl: limits.registryFetchTimeoutMs,
    ttlAutopurge: true,
    ignoreFetchAbort: true,
    fetchMethod: (sha256) => publisher.loadFile(sha256),
  });

  const listSenders = new WeakMap<Snapshot, FileSender>();

  app.get("/registry.json", (request, reply) => {
    const snapshot = publisher.getSnapshot();
    let sendList = listSenders.get(snapshot);
    if (!sendList) {
      const { list, changeSequence, notReadyReason } = snapshot;
      if (!list) return sendNotReady(reply, notReadyReason);
      sendList = createFileSender(list.file, {
        "cache-control": CACHE_REVALIDATE,
        "isto-change-sequence": String(changeSequence),
        ...(list.log && { "isto-log-key": list.log.key }),
      });
      listSenders.set(snapshot, sendList);
    }
    sendList(request, reply);
  });

  app.get("/report.json", (request, reply) => {
    createFileSender(publisher.getSnapshot().reportFile, { "cache-control": CACHE_REVALIDATE })(request, reply);
  });

  app.get("/registry.jws", (request, reply) => {
    const { list, sequence, notReadyReason } = publisher.getSnapshot();
    if (!list) return sendNotReady(reply, notReadyReason);
    const etag = `"${sequence}"`;
    reply.headers({ etag, "cache-control": CACHE_REVALIDATE });
    if (matchesEtag(request, etag)) reply.code(304).send();
    else reply.type("application/jose").send(list.jws);
  });

  app.get<{ Params: { name: string } }>("/snapshots/:name", async (request, reply) => {
    const sha256 = /^([0-9a-f]{64})\.json$/.exec(request.params.name)?.[1];
    const { list, reportFile } = publisher.getSnapshot();
    const currentFile = [list?.file, reportFile].find((file) => file?.sha256 === sha256);
    const file = currentFile ?? (sha256 && (await replacedFiles.fetch(sha256)));
    if (file) createFileSender(file, { "cache-control": CACHE_IMMUTABLE })(request, reply);
    else reply.code(404).send({ error: "No snapshot with this hash is stored. Read registry.jws again." });
    return reply;
  });

  app.get(JWKS_PATH, () => getJwks());
  app.get("/schemas/", async () => Object.keys(SCHEMAS_BY_FILE_NAME));
  for (const [fileName, schema] of Object.entries(SCHEMAS_BY_FILE_NAME)) {
    app.get(`/schemas/${fileName}`, async () => schema);
  }
}

export function sendNotReady(reply: FastifyReply, reason: string | undefined): void {
  reply.code(503).headers({ "retry-after": "10", "cache-control": "no-store" }).send({ error: reason });
}
