import bearerAuth from "@fastify/bearer-auth";
import type { FastifyInstance } from "fastify";
import type { Logger } from "pino";
import type { Registry } from "prom-client";
import { z } from "zod";
import { getErrorMessage, IstoError } from "../../../schemas/rules/errors.ts";
import type { CommandRunner } from "../../services/moderation/command-runner.ts";
import { getDiskErrorMessage } from "../error-response.ts";
import { createFastifyApp } from "../fastify-app.ts";
import type { AdminCommand, AdminCommandDefinition, AdminRequest } from "./admin-command.ts";

export interface AdminAppDependencies {
  commands: AdminCommand[];
  runCommand: CommandRunner;
  metrics: Registry;
  token: string;
  logger: Logger;
}

/** `GET /metrics`, and `POST /admin/NAME` for each command, behind the bearer token. */
export function createAdminApp({
  commands,
  runCommand,
  metrics,
  token,
  logger,
}: AdminAppDependencies): FastifyInstance {
  // An import or a backup may run for a long time before it responds.
  const app = createFastifyApp({ logger, connectionTimeoutMs: 0 });
  app.get("/metrics", async (_request, reply) => reply.type(metrics.contentType).send(await metrics.metrics()));

  app.register(async (scope) => {
    await scope.register(bearerAuth, {
      keys: [token],
      verifyErrorLogLevel: undefined,
      errorResponse: () => ({ error: "This route requires the token from admin.json in the server's data directory." }),
    });
    scope.addContentTypeParser("application/json", { parseAs: "string" }, scope.getDefaultJsonParser("error", "error"));
    for (const command of commands) {
      const schema = { body: buildRequestSchema(command) };
      scope.post<{ Body: AdminRequest }>(`/admin/${command.name}`, { schema }, ({ body }) => {
        const { args, options = {}, reason = "", actor = "unknown" } = body;
        const isAudited = command.isAudited && !options.dryRun;
        const auditFields = isAudited ? { actor, action: command.name, subject: args.join(" "), reason } : undefined;
        return runCommand(() => command.run({ args, options }), auditFields).catch(exposeError);
      });
    }
  });
  return app;
}

function buildRequestSchema({ argumentNames = [], acceptsHostList, options = {} }: AdminCommandDefinition): z.ZodType {
  const args = z.array(z.string());
  const optionSchemas = Object.entries(options).map(([name, { flags, choices }]) => {
    const valueSchema = choices ? z.enum(choices) : z.string();
    return [name, flags.includes("<") ? valueSchema : z.boolean()];
  });
  return z.object({
    args: acceptsHostList ? args : args.length(argumentNames.length),
    options: z.object(Object.fromEntries(optionSchemas)).partial().optional(),
    reason: z.string().optional(),
    actor: z.string().optional(),
  });
}

/** Unlike a public client, the operator receives the message of an unexpected error. */
function exposeError(cause: unknown): never {
  if (cause instanceof IstoError) throw cause;
  const message = `The server could not complete the command (${getErrorMessage(cause)}). Check that its database is available.`;
  throw new IstoError("unavailable", getDiskErrorMessage(cause) ?? message, { cause });
}
