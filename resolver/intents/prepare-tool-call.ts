import type { Query } from "../../discovery/registry/query.ts";
import type { Holder } from "../../discovery/registry/result.ts";
import { type MappedArguments, mapArguments, type WishValues } from "../../discovery/tool-arguments/map-arguments.ts";
import { getSchemaFields } from "../../discovery/tool-arguments/schema-fields.ts";
import type { McpConnection, McpTool } from "../../net/mcp/mcp-client.ts";
import { findContactFields } from "../../schemas/rules/contact-fields.ts";
import { CONSENT_LINK } from "../../schemas/rules/protocol.ts";
import type { ConnectionPool } from "./connection-pool.ts";
import { Refusal } from "./refusal.ts";

export const PUBLISH_TOOL = "intent_publish_intent";

/** Provided by the selection side. */
export interface HolderChecks {
  /** Rejects unless the holder's descriptor and the registry list still confirm it. */
  verifyHolder(holder: Holder, query: Query, signal?: AbortSignal): Promise<void>;
  /** Makes the next selection ask the person, even if they chose this holder for always. */
  markVerificationFailed(holder: Holder): void;
  /** Likewise, for one person whose wish the holder did not accept. Never rejects. */
  suspendPreference(holder: Holder, query: Query, options: { person?: string }): Promise<void>;
}

export interface ToolCallDependencies extends HolderChecks {
  connections: ConnectionPool;
}

export interface ToolCallRequest {
  toolName: string;
  holder: Holder;
  query: Query;
  wish: WishValues;
  signal?: AbortSignal;
}

export interface PreparedToolCall extends MappedArguments {
  /** The caller releases it. */
  connection: McpConnection;
}

/** Verifies the holder and maps the wish to its current schema. The holder receives no part of the wish. */
export async function prepareToolCall(
  { connections, verifyHolder, markVerificationFailed }: ToolCallDependencies,
  { toolName, holder, query, wish, signal }: ToolCallRequest,
): Promise<PreparedToolCall> {
  if (!holder.profiles.includes(CONSENT_LINK)) throw createChangedRefusal(holder, `does not declare ${CONSENT_LINK}`);
  await verifyHolder(holder, query, signal);
  // A pooled session may be dead, and a publish that fails on one cannot be retried.
  const connection = await connections.connect(holder.url, signal);
  try {
    const tools = await connection.listTools({ signal });
    // The schema may have changed since the registry checked it.
    if (findContactFields(getInputSchema(holder, tools, PUBLISH_TOOL)).topLevel.length > 0) {
      throw createChangedRefusal(holder, "now asks for contact data (§5.3)");
    }
    const mapping = mapArguments(getSchemaFields(getInputSchema(holder, tools, toolName)), query, wish);
    signal?.throwIfAborted();
    return { connection, ...mapping };
  } catch (error) {
    connections.release(connection);
    if (error instanceof Refusal) markVerificationFailed(holder);
    throw error;
  }
}

function getInputSchema(holder: Holder, tools: McpTool[], toolName: string): unknown {
  const tool = tools.find(({ name }) => name === toolName);
  if (!tool) throw createChangedRefusal(holder, `no longer lists ${toolName}`);
  return tool.inputSchema;
}

function createChangedRefusal({ host }: Holder, change: string): Refusal {
  return new Refusal("holder-changed", `${host} ${change}, so nothing was sent.`);
}
