import Fastify, {
  type FastifyInstance,
  type FastifyReply,
  type FastifyRequest,
  type FastifyServerOptions,
} from "fastify";
import type { Logger } from "pino";
import { type ZodType, z } from "zod";
import { decodeText, parseJson } from "../../schemas/rules/json.ts";
import { limits, MINUTE, SECOND } from "../../schemas/rules/limits.ts";
import { type ErrorResponse, toErrorResponse } from "./error-response.ts";

const NOT_FOUND_RESPONSE: ErrorResponse = { status: 404, headers: {}, message: "There is nothing at this address." };

export interface FastifyAppOptions {
  logger: Logger;
  /** The time in which a client must send its headers and its body. */
  requestTimeoutMs?: number;
  /** The longest inactivity on a connection, including while a handler runs. 0 disables it. */
  connectionTimeoutMs?: number;
  /** `sendJsonError` by default. */
  sendError?(reply: FastifyReply, response: ErrorResponse): void;
}

/** Routes receive the body as a Buffer. Requests are not logged, because the log would identify clients (§9.3). */
export function createFastifyApp({
  logger,
  requestTimeoutMs = MINUTE,
  connectionTimeoutMs = 3 * MINUTE,
  sendError = sendJsonError,
}: FastifyAppOptions): FastifyInstance {
  const handleError = (error: unknown, request: FastifyRequest, reply: FastifyReply): void =>
    sendError(reply, toErrorResponse(error, request, logger));
  const app = Fastify({
    bodyLimit: limits.requestBodyBytes,
    requestTimeout: requestTimeoutMs,
    connectionTimeout: connectionTimeoutMs,
    // Node enforces the larger of requestTimeout and headersTimeout, and by default only every 30 seconds.
    http: { headersTimeout: requestTimeoutMs, connectionsCheckingInterval: Math.min(SECOND, requestTimeoutMs) },
    routerOptions: { maxParamLength: 300, ignoreTrailingSlash: true },
    frameworkErrors: handleError,
    // Replaces Ajv and fast-json-stringify, whose loading and compiling slow the server's start.
    schemaController: {
      compilersFactory: { buildValidator: () => compileValidator, buildSerializer: () => () => JSON.stringify },
    } as FastifyServerOptions["schemaController"] & object,
  });
  app.removeAllContentTypeParsers();
  app.addContentTypeParser("*", { parseAs: "buffer" }, (_request, body, done) => done(null, body));
  app.setErrorHandler(handleError);
  // The handler alone would run only after Fastify has buffered the body. The scope keeps the hook off other routes.
  app.register(async (scope) => {
    const sendNotFound = (_request: FastifyRequest, reply: FastifyReply): void => sendError(reply, NOT_FOUND_RESPONSE);
    scope.addHook("preParsing", sendNotFound).setNotFoundHandler(sendNotFound);
  });
  return app;
}

/** Route schemas are Zod schemas. */
function compileValidator({ schema }: { schema: ZodType }) {
  return (input: unknown) => {
    const { data, error } = schema.safeParse(input);
    return error ? { error: new Error(z.prettifyError(error)) } : { value: data };
  };
}

export function sendJsonError(reply: FastifyReply, { status, headers, message }: ErrorResponse): void {
  reply.code(status).headers(headers).send({ error: message });
}

export function getBodyText(request: FastifyRequest): string {
  return request.body instanceof Uint8Array ? decodeText(request.body) : "";
}

export function parseJsonBody(request: FastifyRequest): unknown {
  return parseJson(getBodyText(request));
}
