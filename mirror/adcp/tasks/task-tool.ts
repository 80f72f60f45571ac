import type { Logger } from "pino";
import { isObject } from "../../../schemas/rules/shape.ts";
import type { Principal } from "../../domain/adcp/caller.ts";
import type { McpTool } from "../../http/mcp-endpoint.ts";
import { DEFAULT_ADCP_VERSION } from "../protocol.ts";
import { negotiateVersion, type VersionEnvelope } from "../rules/negotiate-version.ts";
import { parseRequest, type Validator } from "../rules/parse-request.ts";
import { type AdcpError, AdcpTaskError, createAdcpError } from "../rules/task-error.ts";
import { inlineDefinitions } from "../schemas/inline-definitions.ts";

/** stable_principal: the caller's identity comes only from the transport. */
export interface TaskContext {
  principal?: Principal;
}

interface TaskDefinition<Request> {
  name: string;
  description: string;
  request: { schema: Record<string, unknown>; validate: Validator<Request> };
  isMutating?: true;
  run(request: Request, context: TaskContext): object | Promise<object>;
  formatErrors(errors: AdcpError[]): object;
}

/** Exposes an AdCP task as an MCP tool. The envelope and the body share the root of `structuredContent`. */
export function createTaskTool<Request extends VersionEnvelope>(
  logger: Logger,
  task: TaskDefinition<Request>,
): McpTool<TaskContext> {
  const { name, description, request, isMutating = false } = task;

  async function runTask(args: unknown, context: TaskContext) {
    let servedVersion = DEFAULT_ADCP_VERSION;
    try {
      const parsedRequest = parseRequest(request.validate, args);
      servedVersion = negotiateVersion(parsedRequest);
      return { adcp_version: servedVersion, status: "completed", ...(await task.run(parsedRequest, context)) };
    } catch (cause) {
      const error = cause instanceof AdcpTaskError ? cause.error : logInternalError(cause);
      return { adcp_version: servedVersion, status: "failed", ...task.formatErrors([error]), adcp_error: error };
    }
  }

  function logInternalError(cause: unknown): AdcpError {
    logger.error({ err: cause, task: name }, "AdCP task failed");
    return createAdcpError("SERVICE_UNAVAILABLE", `${name} failed with an internal error. Retry the request later.`);
  }

  return {
    name,
    description,
    inputSchema: inlineDefinitions(request.schema),
    annotations: { readOnlyHint: !isMutating, idempotentHint: true, openWorldHint: isMutating },
    async call(args, context) {
      const echoedFields = isObject(args) && isObject(args.context) && { context: args.context };
      const structuredContent = { ...(await runTask(args, context)), ...echoedFields };
      const content = [{ type: "text" as const, text: JSON.stringify(structuredContent) }];
      return { content, structuredContent, ...(structuredContent.status === "failed" && { isError: true }) };
    },
  };
}
