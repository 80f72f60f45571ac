import type { HttpClient } from "../../../net/http/http-client.ts";
import type { UrlPolicy } from "../../../net/http/url-policy.ts";
import { connectMcp, type ToolResult } from "../../../net/mcp/mcp-client.ts";
import { McpResponseError } from "../../../net/mcp/mcp-error.ts";
import type { TransportOptions } from "../../../net/mcp/transport.ts";
import { IstoError } from "../../../schemas/rules/errors.ts";
import { limits } from "../../../schemas/rules/limits.ts";
import { isObject } from "../../../schemas/rules/shape.ts";
import { sanitizeText } from "../../../schemas/rules/text.ts";
import { type PrivateKey, signRequest } from "../signatures/sign.ts";

const MAX_ERROR_COUNT = 16;

type JsonObject = Record<string, unknown>;

export type Credential = { token: string } | { key: PrivateKey; now(): number };

/** Resolves to the reply of one AdCP task, or rejects with the agent's errors. */
export type RunTask = (task: string, args: JsonObject) => Promise<JsonObject>;

interface CallOptions {
  urlPolicy: UrlPolicy;
  credential?: Credential;
  signal?: AbortSignal;
}

/** Runs `operation` on one MCP connection to the AdCP agent at `url`. */
export async function withAgentClient<Result>(
  httpClient: HttpClient,
  url: string,
  { urlPolicy, credential, signal }: CallOptions,
  operation: (runTask: RunTask) => Promise<Result>,
): Promise<Result> {
  const headers = credential && createHeaderProvider(credential);
  const connection = await connectMcp(httpClient, url, { urlPolicy, signal, headers }).catch(rethrowAuthError);
  try {
    await connection.listTools({ signal });
    return await operation(async (task, args) =>
      parseTaskReply(task, await connection.callTool(task, args, { signal })),
    );
  } catch (error) {
    return rethrowAuthError(error);
  } finally {
    await connection.close();
  }
}

function createHeaderProvider(credential: Credential): TransportOptions["headers"] {
  if ("token" in credential) return () => ({ authorization: `Bearer ${credential.token}` });
  return ({ body = "", ...request }) => signRequest({ ...request, body }, credential.key, credential.now());
}

function parseTaskReply(task: string, { structuredContent: reply, content, isError }: ToolResult): JsonObject {
  const result = isObject(reply?.result) ? reply.result : {};
  if (reply && !isError && result.kind !== "failed") return reply;
  const errors = [result.errors ?? reply?.errors ?? reply?.adcp_error ?? content].flat().filter(isObject);
  const lines = errors.slice(0, MAX_ERROR_COUNT).map(({ code, field, message, text }) => {
    const fieldPrefix = String(message).includes(String(field)) ? undefined : field;
    const parts = [code, fieldPrefix, message ?? text].filter((part) => typeof part === "string");
    return `\n  ${sanitizeText(parts.join(": "), limits.holderTextLength)}`;
  });
  const summary = reply || isError ? `rejected ${task}` : `returned no structuredContent for ${task}`;
  throw new IstoError(reply ? "refused" : "unavailable", `The agent ${summary}. Its response:${lines.join("")}`);
}

function rethrowAuthError(cause: unknown): never {
  if (!(cause instanceof McpResponseError) || ![401, 403].includes(cause.head.status)) throw cause;
  const code = /\berror="(\w{1,80})"/.exec(cause.head.headers["www-authenticate"] ?? "")?.[1];
  const reason = [`HTTP ${cause.head.status}`, code].filter(Boolean).join(", ");
  const response = cause.rpc ? ` Its response: ${cause.rpc.message}` : "";
  throw new IstoError("refused", `The agent rejected the credentials (${reason}).${response}`, { cause });
}
