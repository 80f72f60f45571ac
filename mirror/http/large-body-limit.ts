import type { FastifyInstance, preParsingHookHandler } from "fastify";
import { IstoError } from "../../schemas/rules/errors.ts";
import { KB } from "../../schemas/rules/limits.ts";

const LARGE_BODY_BYTES = 32 * KB;
const MAX_LARGE_BODY_COUNT = 32;

/**
 * Bounds the memory of stalled uploads on routes that accept large bodies: at most MAX_LARGE_BODY_COUNT requests
 * over LARGE_BODY_BYTES are in flight. Smaller requests are never refused.
 */
export function limitLargeBodies(app: FastifyInstance): void {
  let inFlightCount = 0;
  const countLargeBody: preParsingHookHandler = (request, reply, _payload, done) => {
    const { "content-length": contentLength, "transfer-encoding": transferEncoding } = request.headers;
    const declaredBytes = transferEncoding ? Number.POSITIVE_INFINITY : Number(contentLength ?? 0);
    if (declaredBytes <= LARGE_BODY_BYTES || request.routeOptions.bodyLimit <= LARGE_BODY_BYTES) return done();
    if (inFlightCount >= MAX_LARGE_BODY_COUNT) {
      reply.headers({ connection: "close", "retry-after": "5" });
      return done(new IstoError("unavailable", "Too many large requests are in progress. Try again in a few seconds."));
    }
    // A response that is already closed would never release its count.
    if (reply.raw.closed) return done();
    inFlightCount++;
    reply.raw.once("close", () => inFlightCount--);
    return done();
  };
  app.addHook("onRoute", (route) => {
    // Fastify reads no body for these methods.
    if (route.method !== "GET" && route.method !== "HEAD")
      route.preParsing = [route.preParsing ?? [], countLargeBody].flat();
  });
}
