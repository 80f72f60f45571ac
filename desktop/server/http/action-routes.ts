import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { FastifyInstance, FastifyReply } from "fastify";
import { LRUCache } from "lru-cache";
import { IstoError } from "../../../schemas/rules/errors.ts";
import { MINUTE } from "../../../schemas/rules/limits.ts";
import { quoteText } from "../../../schemas/rules/text.ts";
import type { Actions } from "../../api/actions.ts";
import { validateInput } from "../validate-input.ts";

const MAX_RESPONSE_DELAY_MS = 50;
const JOB_TTL_MS = 10 * MINUTE;

/**
 * A browser opens at most six connections to a server, so a slow holder must not occupy one. An action that takes
 * longer than MAX_RESPONSE_DELAY_MS is answered with 202 and a `Location` that the client polls.
 */
export function addActionRoutes(scope: FastifyInstance, actions: Actions): void {
  const jobs = new LRUCache<string, Promise<object>>({ ttl: JOB_TTL_MS, ttlAutopurge: true });

  async function sendJobResult(reply: FastifyReply, jobId: string, job: Promise<object>): Promise<object> {
    const body = await Promise.race([job, sleep(MAX_RESPONSE_DELAY_MS, undefined)]);
    if (body) {
      jobs.delete(jobId);
      return body;
    }
    jobs.set(jobId, job);
    reply.code(202).header("location", `${scope.prefix}/jobs/${jobId}`);
    return {};
  }

  scope.post<{ Params: { name: string } }>("/actions/:name", ({ params: { name }, body }, reply) => {
    if (!Object.hasOwn(actions, name)) throw new IstoError("input", `Unknown action ${quoteText(name)}.`);
    validateInput(name, body);
    const job = actions[name as keyof Actions](body as never).then((result) => ({ result }));
    return sendJobResult(reply, randomUUID(), job);
  });

  scope.get<{ Params: { jobId: string } }>("/jobs/:jobId", ({ params: { jobId } }, reply) => {
    const job = jobs.get(jobId);
    if (!job) throw new IstoError("input", `The result of job ${quoteText(jobId)} has expired.`);
    return sendJobResult(reply, jobId, job);
  });
}
