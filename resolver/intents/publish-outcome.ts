import { NetworkError } from "../../net/http/network-error.ts";
import type { ToolResult } from "../../net/mcp/mcp-client.ts";
import { McpResponseError } from "../../net/mcp/mcp-error.ts";
import { assertNoErrorField, parseConsentUrl, parseHolderReply } from "./holder-reply.ts";
import { parseIntentStatus } from "./intent-status.ts";
import type { FailedState, PublishedState, UnknownState } from "./record.ts";
import { Refusal } from "./refusal.ts";
import { createHolderRefusal, toRefusal } from "./to-refusal.ts";

/** The HTTP statuses and JSON-RPC codes with which a server reports that it did not execute a request. */
const NOT_EXECUTED_CODES = new Set<number | undefined>([401, 403, 429, -32601]);
const INVALID_PARAMS = -32602;

export type PublishReply = Pick<PublishedState, "state" | "holderCode" | "consentUrl" | "status">;

/** Classifies the result of a publish call. Throws a `Refusal` if the holder reports an error. */
export function parsePublishResult(host: string, result: ToolResult): PublishReply | UnknownState {
  const fields = parseHolderReply(host, result);
  const holderCode = fields.intentCode;
  if (!isHolderCode(holderCode)) {
    assertNoErrorField(host, fields);
    return { state: "unknown" };
  }
  const consentUrl = parseConsentUrl(host, fields.consentUrl);
  const status = parseIntentStatus(fields.status) ?? "awaiting_consent";
  return { state: "published", holderCode, ...(consentUrl && { consentUrl }), status };
}

/** Classifies the error of a publish call. After a server error or a malformed response, the holder may have stored the wish. */
export function classifyPublishError(host: string, error: unknown): FailedState | UnknownState {
  if (error instanceof Refusal) return toFailure(error, { sent: true });
  if (error instanceof NetworkError && !error.sent) return toFailure(toRefusal(error, host), { sent: false });
  if (!(error instanceof McpResponseError)) return { state: "unknown" };
  // Older servers report invalid arguments with this code, newer ones with a tool error.
  if (error.rpc?.code === INVALID_PARAMS)
    return toFailure(createHolderRefusal(host, error.rpc.message), { sent: true });
  const wasNotExecuted = NOT_EXECUTED_CODES.has(error.rpc?.code) || NOT_EXECUTED_CODES.has(error.head.status);
  return wasNotExecuted ? toFailure(toRefusal(error, host), { sent: true }) : { state: "unknown" };
}

export function toFailure({ code, message, holderSays }: Refusal, { sent }: { sent: boolean }): FailedState {
  return { state: "failed", sent, code, reason: message, ...(holderSays && { holderSays }) };
}

/** JSON parsing rounds a larger number, which could then be the code of another wish. */
export function isHolderCode(value: unknown): value is string | number {
  return typeof value === "string" ? value !== "" : Number.isSafeInteger(value);
}
