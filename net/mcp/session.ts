import { isObject } from "../../schemas/rules/shape.ts";
import { sanitizeText } from "../../schemas/rules/text.ts";
import { VERSION } from "../../schemas/rules/version.ts";
import type { Message } from "./messages.ts";

export const CLIENT_INFO = { name: "isto-discovery", version: VERSION };

export interface ServerMetadata {
  /** Sanitized. */
  serverName: string | undefined;
  /** Untrusted and not sanitized. */
  instructions: string | undefined;
}

export interface SessionRequestOptions {
  signal?: AbortSignal | undefined;
  timeoutMs?: number | undefined;
  /** The input schema of the tool that is called. */
  inputSchema?: unknown;
}

/** Sends requests to one server in the protocol revision that it supports. */
export interface Session extends ServerMetadata {
  /** Whether the server assigned a session id, which can expire. */
  hasSessionId: boolean;
  request(method: string, params: Message, options: SessionRequestOptions): Promise<Message>;
  /** Never rejects. */
  close(): Promise<void>;
}

export function parseServerMetadata(serverInfo: unknown, instructions: unknown): ServerMetadata {
  const name = isObject(serverInfo) && typeof serverInfo.name === "string" ? sanitizeText(serverInfo.name) : "";
  return { serverName: name || undefined, instructions: typeof instructions === "string" ? instructions : undefined };
}
