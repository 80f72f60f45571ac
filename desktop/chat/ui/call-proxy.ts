import { hmac } from "@noble/hashes/hmac.js";
import { sha256 } from "@noble/hashes/sha2.js";
import { bytesToHex, randomBytes, utf8ToBytes } from "@noble/hashes/utils.js";
import {
  COMMAND_TOOL_NAME,
  QUERY_TOOL_NAME,
  VIEW_META_KEY,
  type ViewRequest,
  type ViewResponse,
  type ViewToken,
} from "../../../resolver/proxy/view/protocol.ts";
import type { ChatCommands, ChatQueries } from "../types.ts";
import { sendRequest } from "./host-connection.ts";

/** A token may have expired, or been used by a concurrent command. Each refusal contains a new one. */
const MAX_TOKEN_RETRY_COUNT = 3;

/** From the latest response. */
let token: ViewToken = { id: "", secret: "" };

export function runQuery<Name extends keyof ChatQueries>(action: Name, input: Parameters<ChatQueries[Name]>[0]) {
  return callProxy(QUERY_TOOL_NAME, action, input) as Promise<ReturnType<ChatQueries[Name]>>;
}

export function runCommand<Name extends keyof ChatCommands>(action: Name, input: Parameters<ChatCommands[Name]>[0]) {
  return callProxy(COMMAND_TOOL_NAME, action, input) as Promise<ReturnType<ChatCommands[Name]>>;
}

/** Rejects with an `ApiError`. */
async function callProxy(name: string, action: string, input: object): Promise<unknown> {
  const viewRequest: ViewRequest = { id: bytesToHex(randomBytes(16)), action, input: { ...input } };
  const request = JSON.stringify(viewRequest);
  let tokenRetryCount = 0;
  while (true) {
    const result = await sendRequest<{ _meta?: Record<string, ViewResponse> }>("tools/call", {
      name,
      arguments: { request, ...(name === COMMAND_TOOL_NAME && signRequest(request)) },
    });
    const response = result._meta?.[VIEW_META_KEY];
    if (!response) throw new Error("The chat app returned a tool result without _meta.");
    token = response.token;
    if (response.outcome === "done") return response.value;
    if (response.outcome === "failed") throw response.error;
    if (response.outcome === "invalid-token" && ++tokenRetryCount > MAX_TOKEN_RETRY_COUNT) {
      throw new Error("The proxy refused the view's token.");
    }
  }
}

/** `crypto.subtle` is missing in a host whose frames are not secure contexts. */
function signRequest(request: string): { tokenId: string; signature: string } {
  return { tokenId: token.id, signature: bytesToHex(hmac(sha256, utf8ToBytes(token.secret), utf8ToBytes(request))) };
}
