import { setTimeout as sleep } from "node:timers/promises";
import { limits } from "../../schemas/rules/limits.ts";
import { isObject } from "../../schemas/rules/shape.ts";
import { startDeadline } from "./deadline.ts";
import { createProtocolError, createRevisionError } from "./mcp-error.ts";
import type { Message } from "./messages.ts";
import { buildRoutingHeaders } from "./routing-headers.ts";
import { CLIENT_INFO, parseServerMetadata, type Session, type SessionRequestOptions } from "./session.ts";
import type { Transport } from "./transport.ts";

const STATELESS_REVISION = "2026-07-28";
/** The official client's delay before it repeats a request with its `requestState`. */
const REQUEST_STATE_DELAY_MS = 250;

/** Every request carries this in place of a handshake. */
const REQUEST_META = {
  "io.modelcontextprotocol/protocolVersion": STATELESS_REVISION,
  "io.modelcontextprotocol/clientInfo": CLIENT_INFO,
  "io.modelcontextprotocol/clientCapabilities": {},
};

/** Opens a session in revision 2026-07-28, in which closing the HTTP request is what cancels it. */
export async function openStatelessSession(transport: Transport, signal: AbortSignal | undefined): Promise<Session> {
  const request: Session["request"] = (method, params, options) =>
    sendUntilComplete(transport, method, params, options);
  const { supportedVersions, instructions, _meta } = await request("server/discover", {}, { signal });
  if (!Array.isArray(supportedVersions) || !supportedVersions.includes(STATELESS_REVISION)) throw createRevisionError();
  const serverInfo = isObject(_meta) && _meta["io.modelcontextprotocol/serverInfo"];
  return { ...parseServerMetadata(serverInfo, instructions), hasSessionId: false, request, close: async () => {} };
}

/** A result with a `requestState` and no `inputRequests` asks the client to continue the request with that state. */
async function sendUntilComplete(
  transport: Transport,
  method: string,
  params: Message,
  { signal, inputSchema, timeoutMs = transport.defaultTimeoutMs }: SessionRequestOptions,
): Promise<Message> {
  const headers = { "mcp-protocol-version": STATELESS_REVISION, ...buildRoutingHeaders(method, params, inputSchema) };
  const sendRound = async (requestState: string | undefined, signal: AbortSignal | undefined) => {
    const roundParams = { ...params, requestState, _meta: REQUEST_META };
    return (await transport.request(method, roundParams, { headers, signal, timeoutMs })).result;
  };
  const deadline = startDeadline(timeoutMs, signal);
  try {
    let result = await sendRound(undefined, signal);
    for (let roundCount = 0; (result.resultType ?? "complete") !== "complete"; roundCount++) {
      const { requestState, inputRequests } = result;
      if (typeof requestState !== "string" || Object.keys(inputRequests ?? {}).length > 0) {
        throw createProtocolError(
          `The server answered ${method} with an input request, which this client does not support.`,
        );
      }
      if (roundCount === limits.requestStateRounds) {
        throw createProtocolError(`The server did not complete ${method} within ${roundCount} requestState rounds.`);
      }
      result = await deadline.runFollowUp(async (signal) => {
        await sleep(REQUEST_STATE_DELAY_MS, undefined, { signal });
        return sendRound(requestState, signal);
      });
    }
    return result;
  } finally {
    deadline.cancel();
  }
}
