import type { FastifyReply, FastifyRequest } from "fastify";
import fresh from "fresh";
import Negotiator from "negotiator";
import type { PublishedFile } from "../services/interfaces.ts";
import { COMMON_HEADERS } from "./common-headers.ts";

/** Sends one JSON file, compressed if the client accepts gzip, or 304 if the client has it. */
export type FileSender = (request: FastifyRequest, reply: FastifyReply) => void;

/** Builds the headers once and writes them to the raw response, because `reply.send` takes a sixth of a 304 response's time. */
export function createFileSender(file: PublishedFile, extraHeaders: Record<string, string>): FileSender {
  // Weak, because both content encodings share it.
  const etag = `W/"${file.sha256}"`;
  const headers = Object.entries({ ...COMMON_HEADERS, ...extraHeaders, etag, vary: "accept-encoding" }).flat();
  const identityHeaders = [...headers, "content-type", "application/json; charset=utf-8"];
  const gzipHeaders = [...identityHeaders, "content-encoding", "gzip"];

  return (request, reply) => {
    const response = reply.hijack().raw;
    if (matchesEtag(request, etag)) return void response.writeHead(304, headers).end();
    const acceptsGzip = new Negotiator(request).encodings(["gzip"]).length > 0;
    const body = acceptsGzip ? file.gzip : file.body;
    response
      .writeHead(200, [...(acceptsGzip ? gzipHeaders : identityHeaders), "content-length", `${body.length}`])
      .end(body);
  };
}

/** Ignores `Cache-Control: no-cache`, which `fetch` adds to every conditional request. */
export function matchesEtag(request: FastifyRequest, etag: string): boolean {
  return fresh({ "if-none-match": request.headers["if-none-match"] }, { etag });
}
