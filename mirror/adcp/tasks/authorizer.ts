import type { FastifyReply, FastifyRequest } from "fastify";
import { getProperty, isObject } from "../../../schemas/rules/shape.ts";
import type { Authentication } from "../identity/authenticator.ts";
import { createAdcpError } from "../rules/task-error.ts";
import type { TaskContext } from "./task-tool.ts";

// In the range that JSON-RPC reserves for server errors.
const UNAUTHORIZED_CODE = -32001;

/** Replies 401 to invalid credentials on any message, and to missing credentials on a call of `protectedTools`. */
export function createAuthorizer(
  authenticate: (request: FastifyRequest) => Promise<Authentication>,
  protectedTools: { name: string }[],
) {
  function callsProtectedTool(message: unknown): boolean {
    const toolName = isObject(message) && isObject(message.params) && message.params.name;
    return protectedTools.some(({ name }) => name === toolName);
  }

  return async (request: FastifyRequest, reply: FastifyReply, message: unknown): Promise<TaskContext | undefined> => {
    const authentication = await authenticate(request);
    if (authentication.kind === "authenticated") return { principal: authentication.principal };
    const isMissing = authentication.kind === "missing";
    if (isMissing && ![message].flat().some(callsProtectedTool)) return {};
    const adcp_error = createAdcpError(isMissing ? "AUTH_MISSING" : "AUTH_INVALID", authentication.message);
    const error = { code: UNAUTHORIZED_CODE, message: adcp_error.message, data: { adcp_error } };
    reply.code(401).header("www-authenticate", authentication.challenge);
    reply.send({ jsonrpc: "2.0", id: getProperty(message, "id") ?? null, error });
    return undefined;
  };
}
