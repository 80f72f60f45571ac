import type { FastifyInstance, FastifyReply } from "fastify";
import { SHA256_HEX } from "../../discovery/log/leaf.ts";
import { parseTilePath } from "../../discovery/log/tiles.ts";
import type { LogReader } from "../services/log/log-reader.ts";
import { CACHE_IMMUTABLE, CACHE_REVALIDATE, sendNotReady } from "./document-routes.ts";

/** The transparency log, as c2sp.org/tlog-tiles defines it, with its objects and the proof of the list. */
export function registerLogRoutes(app: FastifyInstance, logReader: LogReader): void {
  app.get("/log/checkpoint", async (_request, reply) => sendSignedText(reply, await logReader.loadCheckpoint()));
  app.get("/registry.tlog-proof", async (_request, reply) => sendSignedText(reply, await logReader.loadListProof()));

  app.get<{ Params: { "*": string } }>("/log/tile/*", async (request, reply) => {
    const id = parseTilePath(`tile/${request.params["*"]}`);
    const tile = id && (await logReader.loadTile(id));
    if (!tile) return sendNotFound(reply, "The log has no such tile. Read /log/checkpoint for its size.");
    return reply.header("cache-control", CACHE_IMMUTABLE).type("application/octet-stream").send(Buffer.from(tile));
  });

  app.get<{ Params: { sha256: string } }>("/log/objects/:sha256", async ({ params: { sha256 } }, reply) => {
    const body = SHA256_HEX.test(sha256) ? await logReader.loadObject(sha256) : undefined;
    if (!body) return sendNotFound(reply, "No object with this hash is stored. It may have been deleted.");
    // A deletion must also take effect behind an HTTP cache.
    return reply.header("cache-control", CACHE_REVALIDATE).type("application/json; charset=utf-8").send(body);
  });
}

function sendSignedText(reply: FastifyReply, text: string | undefined): FastifyReply {
  if (text) reply.header("cache-control", CACHE_REVALIDATE).type("text/plain; charset=utf-8").send(text);
  else sendNotReady(reply, "The log starts with the first list, which is not published yet.");
  return reply;
}

function sendNotFound(reply: FastifyReply, error: string): FastifyReply {
  return reply.code(404).header("cache-control", "no-store").send({ error });
}
