import type { FastifyPluginAsync, FastifyReply, FastifyRequest, RouteHandlerMethod } from "fastify";
import { buildResourceMetadata, getResourceMetadataUrl } from "../../net/oauth/resource-metadata.ts";
import type { RegistryServerConfig } from "../config.ts";
import { listRevokedAdcpKids } from "../db/adcp-key-repository.ts";
import { parseDirectToolCall, sendDirectResult, serializeResultSuffix } from "../http/direct-tool-call.ts";
import { registerMcpEndpoint } from "../http/mcp-endpoint.ts";
import { buildBrandDocument } from "./brand-document.ts";
import type { Authenticator } from "./identity/authenticator.ts";
import { signRevocationList } from "./identity/revocation-list.ts";
import { ADCP_PATH, BRAND_PATH, getAgentUrl, REVOCATION_LIST_PATH, WEBHOOK_PATH } from "./protocol.ts";
import type { PrivateKey } from "./signatures/sign.ts";
import { createAuthorizer } from "./tasks/authorizer.ts";
import { createPrincipalTools, type PrincipalToolDependencies } from "./tasks/principal-tools.ts";
import { createPublicTools, type PublicToolDependencies } from "./tasks/public-tools.ts";
import type { TaskContext } from "./tasks/task-tool.ts";

const SERVER_NAME = "isto-registry-adcp";

export interface AdcpPluginDependencies extends PrincipalToolDependencies, PublicToolDependencies {
  config: Pick<RegistryServerConfig, "publicUrl" | "operator" | "adcp">;
  authenticate: Authenticator["authenticate"];
  /** Present on a subscribed mirror. */
  handleWebhook?: RouteHandlerMethod;
  loadKey(): Promise<PrivateKey>;
}

/** All public AdCP routes. */
export function createAdcpPlugin(dependencies: AdcpPluginDependencies): FastifyPluginAsync {
  const { config, store, authenticate, handleWebhook, loadKey, now } = dependencies;
  const { origin } = new URL(config.publicUrl);
  const agentUrl = getAgentUrl(config.publicUrl);
  const { oauthIssuer } = config.adcp;
  const protectedTools = createPrincipalTools(dependencies);
  const tools = [...protectedTools, ...createPublicTools(dependencies)];

  /** Replies with application/json, which plain HTTP callers rely on. The SDK would reply with an event stream. */
  async function respondToToolCall(
    request: FastifyRequest,
    reply: FastifyReply,
    message: unknown,
    context: TaskContext,
  ): Promise<boolean> {
    for (const tool of tools) {
      const call = parseDirectToolCall(request, message, tool.name);
      if (!call) continue;
      sendDirectResult(reply, call, SERVER_NAME, serializeResultSuffix(await tool.call(call.args, context)));
      return true;
    }
    return false;
  }

  /** MCP requires this check against DNS rebinding. Only browsers send an Origin header. */
  async function rejectForeignOrigin({ headers }: FastifyRequest, reply: FastifyReply): Promise<unknown> {
    if (headers.origin === undefined || headers.origin === origin) return undefined;
    return reply.code(403).send({ error: `The Origin header must be ${origin} or absent.` });
  }

  return async (fastify) => {
    fastify.get(BRAND_PATH, async () => buildBrandDocument(config));
    fastify.get(REVOCATION_LIST_PATH, async (_request, reply) => {
      const list = { issuer: origin, revokedKids: await listRevokedAdcpKids(store.db) };
      return reply.header("cache-control", "no-cache").send(await signRevocationList(list, await loadKey(), now()));
    });
    if (oauthIssuer) {
      fastify.get(getResourceMetadataUrl(agentUrl).pathname, async () => buildResourceMetadata(agentUrl, oauthIssuer));
    }
    if (handleWebhook) fastify.post(WEBHOOK_PATH, handleWebhook);
    await fastify.register(async (mcpScope) => {
      mcpScope.addHook("onRequest", rejectForeignOrigin);
      registerMcpEndpoint(mcpScope, ADCP_PATH, {
        name: SERVER_NAME,
        instructions:
          "Subscribe to this Isto Intents registry's changes and reports. Start with get_adcp_capabilities.",
        tools,
        authorize: createAuthorizer(authenticate, protectedTools),
        intercept: respondToToolCall,
      });
    });
  };
}
