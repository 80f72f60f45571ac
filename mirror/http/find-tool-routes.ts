import type { CallToolResult } from "@modelcontextprotocol/server";
import type { FastifyInstance } from "fastify";
import { LRUCache } from "lru-cache";
import { listActiveServers } from "../../discovery/registry/active-servers.ts";
import { findToolDefinition, toFindToolResult } from "../../discovery/registry/find-tool.ts";
import { createMatcher, type Matcher } from "../../discovery/registry/match.ts";
import { parseQuery } from "../../discovery/registry/query.ts";
import type { ActiveServer, FindResult } from "../../discovery/registry/result.ts";
import { getErrorMessage } from "../../schemas/rules/errors.ts";
import { isLoopbackUrl } from "../../schemas/rules/hosts.ts";
import { KB, MB } from "../../schemas/rules/limits.ts";
import { iterateInBatches } from "../../util/iterate-in-batches.ts";
import type { Snapshot, SnapshotPublisher } from "../services/interfaces.ts";
import { parseDirectToolCall, sendDirectResult, serializeResultSuffix } from "./direct-tool-call.ts";
import { registerMcpEndpoint } from "./mcp-endpoint.ts";

const SERVER_NAME = "isto-intents-registry";

export interface FindToolRoutesDependencies {
  publisher: Pick<SnapshotPublisher, "getSnapshot">;
  publicUrl: string;
}

/** §7.4: the registry as an MCP server with one read-only tool, answered from the signed list. */
export function registerFindToolRoutes(
  app: FastifyInstance,
  { publisher, publicUrl }: FindToolRoutesDependencies,
): void {
  let cachedMatcher: { sha256: string; matcher: Promise<Matcher> } | undefined;
  // The matcher returns the same object for equal queries.
  const serializedResults = new LRUCache<FindResult, Buffer>({
    max: 500,
    maxSize: 32 * MB,
    sizeCalculation: ({ length }) => length,
    memoMethod: (result) => serializeResultSuffix(toFindToolResult(result)),
  });

  async function findHolders(args: unknown): Promise<FindResult> {
    const query = parseQuery(args);
    const snapshot = publisher.getSnapshot();
    const sha256 = snapshot.list?.file.sha256;
    if (!sha256) return { outcome: "unavailable", holders: [], registry: null, message: snapshot.notReadyReason ?? "" };
    if (cachedMatcher?.sha256 !== sha256) {
      cachedMatcher = { sha256, matcher: buildMatcher(snapshot, `${publicUrl}/registry.json`) };
      serializedResults.clear();
    }
    return (await cachedMatcher.matcher)(query);
  }

  registerMcpEndpoint(app, "/mcp", {
    name: SERVER_NAME,
    instructions: "Finds the holders that serve a country and category. When several fit, let the person choose.",
    tools: [{ ...findToolDefinition, call: (args) => findHolders(args).then(toFindToolResult, toErrorResult) }],
    bodyLimit: 32 * KB,
    // Any page may read a public registry (§3). One on loopback must resist DNS rebinding.
    async authorize({ headers: { origin } }, reply) {
      if (origin === undefined || !isLoopbackUrl(URL.parse(publicUrl)) || isLoopbackUrl(URL.parse(origin))) return true;
      reply.code(403).send({ error: "This registry runs on loopback, and refuses requests from other origins." });
      return undefined;
    },
    async intercept(request, reply, message) {
      const call = parseDirectToolCall(request, message, findToolDefinition.name);
      if (!call) return false;
      const suffix = await findHolders(call.args).then(
        (result) => serializedResults.memo(result),
        (error) => serializeResultSuffix(toErrorResult(error)),
      );
      sendDirectResult(reply, call, SERVER_NAME, suffix);
      return true;
    },
  });
}

function toErrorResult(error: unknown): CallToolResult {
  return { content: [{ type: "text", text: getErrorMessage(error) }], isError: true };
}

async function buildMatcher({ entries, generatedAt }: Snapshot, url: string): Promise<Matcher> {
  const servers: ActiveServer[] = [];
  for await (const batch of iterateInBatches(entries)) servers.push(...listActiveServers(batch));
  return createMatcher(servers, { url, generatedAt });
}
