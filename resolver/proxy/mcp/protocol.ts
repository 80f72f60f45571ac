import { isObject } from "../../../schemas/rules/shape.ts";
import { VERSION } from "../../../schemas/rules/version.ts";

export const SERVER_INFO = { name: "isto-discovery", title: "Isto Intents", version: VERSION };

/** The revisions that start with `initialize`, newest first. Revisions are dates, so they compare as strings. */
export const SESSION_REVISIONS = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"] as const;

/** From this revision the options of a form are labeled with `oneOf`. Before it, with `enumNames`. */
export const TITLED_ENUM_REVISION = "2025-11-25";

export const ERROR_CODES = {
  parseError: -32700,
  invalidRequest: -32600,
  methodNotFound: -32601,
  invalidParams: -32602,
  internalError: -32603,
  /** From revision 2026-07-28, `invalidParams` replaces it. */
  resourceNotFound: -32002,
} as const;

export type JsonRpcMessage = Record<string, unknown>;

export function createErrorResponse(id: unknown, code: number, message: string): JsonRpcMessage {
  return { jsonrpc: "2.0", id, error: { code, message } };
}

/** From revision 2026-07-28 there is no session, and each request states its revision in `_meta`. */
export function isStatelessRequest({ params }: JsonRpcMessage): boolean {
  return isObject(params) && isObject(params._meta) && "io.modelcontextprotocol/protocolVersion" in params._meta;
}

/** An empty `elicitation` capability means form mode. */
export function hasFormCapability(capabilities: unknown): boolean {
  const elicitation = isObject(capabilities) && capabilities.elicitation;
  return isObject(elicitation) && Boolean(elicitation.form || !elicitation.url);
}
