import { isObject } from "../../schemas/rules/shape.ts";
import { tryParseJson } from "../../util/try-parse-json.ts";

export type Message = Record<string, unknown>;

/** Parses one JSON-RPC message, or a batch (revision 2025-03-26). Invalid JSON yields no messages. */
export function parseMessages(text: string): Message[] {
  return text ? [tryParseJson(text)].flat().filter(isObject) : [];
}

/** Accepts an id echoed as a string, and an error with no id, which a server sends if it cannot parse the request. */
export function isResponseTo(message: Message, requestId: number): boolean {
  if ("method" in message) return false;
  const { id = null, error } = message;
  return id === requestId || id === String(requestId) || (id === null && isObject(error));
}
