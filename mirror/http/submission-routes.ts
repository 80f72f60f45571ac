import type { FastifyInstance, FastifyReply, FastifyRequest } from "fastify";
import { getErrorMessage } from "../../schemas/rules/errors.ts";
import { parseHost } from "../../schemas/rules/hosts.ts";
import { KB } from "../../schemas/rules/limits.ts";
import { createProblem } from "../../schemas/rules/problems.ts";
import { HOST_STATUS_PATH, SUBMIT_PATH } from "../../schemas/rules/protocol.ts";
import { isObject } from "../../schemas/rules/shape.ts";
import type { HostStatusService } from "../services/moderation/host-status-service.ts";
import { type ClientNetwork, getClientNetworks } from "../services/submissions/client-networks.ts";
import {
  createRefusedResult,
  type SubmissionResult,
  type SubmissionService,
} from "../services/submissions/submission-service.ts";
import { parseJsonBody } from "./fastify-app.ts";

/** A submission is one host or one pasted URL. */
export const SUBMISSION_BODY_BYTES = 8 * KB;

export interface SubmissionRoutesDependencies {
  submissions: Pick<SubmissionService, "submitHost">;
  hostStatus: HostStatusService;
  trustProxy: string[];
}

/** The holders' JSON API: submitting a host (§4.2), and reading its status. */
export function registerSubmissionRoutes(app: FastifyInstance, dependencies: SubmissionRoutesDependencies): void {
  const { submissions, hostStatus, trustProxy } = dependencies;

  app.post(SUBMIT_PATH, { bodyLimit: SUBMISSION_BODY_BYTES }, async (request, reply) => {
    const host = parseSubmittedHost(request);
    const clientNetworks = getRequestNetworks(request, trustProxy);
    const result = typeof host === "string" ? await submissions.submitHost(host, { clientNetworks }) : host;
    return setRetryAfter(reply, result).code(result.status).send(result.body);
  });

  app.get<{ Params: { host: string } }>(`${HOST_STATUS_PATH}/:host`, async (request, reply) => {
    const { status } = await hostStatus.getHostDetails(parseHost(request.params.host));
    return reply.header("cache-control", "no-cache").send(status);
  });
}

export function getRequestNetworks({ socket, headers }: FastifyRequest, trustProxy: string[]): ClientNetwork[] {
  return getClientNetworks(socket.remoteAddress, headers["x-forwarded-for"]?.toString(), trustProxy);
}

export function setRetryAfter(reply: FastifyReply, { retryAfterSeconds }: SubmissionResult): FastifyReply {
  return retryAfterSeconds ? reply.header("retry-after", retryAfterSeconds) : reply;
}

/** Not a route schema, because §4.3 requires a problem list in place of a validation error. */
function parseSubmittedHost(request: FastifyRequest): string | SubmissionResult {
  try {
    const body = parseJsonBody(request);
    return isObject(body) && typeof body.host === "string"
      ? body.host
      : createRefusedResult(400, [createProblem("bad-host")]);
  } catch (error) {
    return createRefusedResult(400, [createProblem("bad-host", { message: `The body is ${getErrorMessage(error)}.` })]);
  }
}
