import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import type { FastifyReply, FastifyRequest } from "fastify";
import { quoteText } from "../../../schemas/rules/text.ts";
import { type JsonRpcMessage, SESSION_REVISIONS } from "../mcp/protocol.ts";
import { createSessionDispatcher, negotiateFeatures, type Session } from "../mcp/session-dispatcher.ts";
import type { ToolService } from "../types.ts";
import { HttpError } from "./http-error.ts";
import { createSessionId, parseSessionId } from "./session-id.ts";

const SESSION_HEADER = "mcp-session-id";

export interface SessionTransport {
  handlePost(request: FastifyRequest, reply: FastifyReply, message: JsonRpcMessage, person: string): Promise<void>;
  handleDelete(request: FastifyRequest, person: string): void;
}

/** Streamable HTTP for the revisions up to 2025-11-25. A reply is JSON, unless a form turns it into an event stream. */
export function createSessionTransport(service: ToolService): SessionTransport {
  const dispatcher = createSessionDispatcher(service);
  /** The replies to `tools/call` that can still carry a message, by session key. */
  const openReplies = new Map<string, Set<FastifyReply>>();
  const newReplies = new EventEmitter().setMaxListeners(0);

  /** A form can outlive the call that caused it. It is then sent in the reply to the session's next call. */
  function sendToSession(
    key: string,
    preferredReply: FastifyReply,
    message: JsonRpcMessage,
    signal?: AbortSignal,
  ): void {
    const replies = openReplies.get(key) ?? new Set();
    const [reply] = replies.has(preferredReply) ? [preferredReply] : replies;
    if (reply) writeEvent(reply, message);
    else if (signal) {
      once(newReplies, key, { signal }).then(
        () => sendToSession(key, preferredReply, message, signal),
        () => {},
      );
    }
  }

  /** Returns the function that removes the reply again. */
  function addOpenReply(key: string, reply: FastifyReply): () => void {
    const replies = openReplies.get(key) ?? new Set();
    const removeReply = (): void => {
      if (replies.delete(reply) && replies.size === 0) openReplies.delete(key);
    };
    openReplies.set(key, replies.add(reply));
    reply.raw.once("close", removeReply);
    newReplies.emit(key);
    return removeReply;
  }

  return {
    async handlePost(request, reply, message, person) {
      if (message.method === "initialize") {
        reply.header(SESSION_HEADER, createSessionId(negotiateFeatures(message.params), person));
      }
      const { key, features } =
        message.method === "initialize"
          ? { key: "", features: negotiateFeatures(message.params) }
          : readSession(request, person);
      const canStream = /text\/event-stream|\*\/\*/.test(request.headers.accept ?? "");
      let isInterrupted = false;
      reply.raw.once("close", () => (isInterrupted = !reply.raw.writableEnded));
      const session: Session = {
        key,
        scope: { person },
        features: { ...features, supportsForms: features.supportsForms && canStream },
        connection: { sessionKey: key, isInterrupted: () => isInterrupted, hasOpenCall: () => openReplies.has(key) },
        send: (outgoing, signal) => sendToSession(key, reply, outgoing, signal),
      };
      const isStreamableCall = message.method === "tools/call" && session.features.supportsForms;
      const removeReply = isStreamableCall ? addOpenReply(key, reply) : undefined;
      const response = await dispatcher.dispatch(message, session);
      removeReply?.();
      if (!reply.raw.headersSent) return reply.code(response ? 200 : 202).send(response);
      if (response) writeEvent(reply, response);
      reply.raw.end();
    },
    handleDelete: (request, person) => dispatcher.closeSession(readSession(request, person).key),
  };
}

/** A request without a session id is served too, as a session of its own that has no forms. */
function readSession({ headers }: FastifyRequest, person: string): Pick<Session, "key" | "features"> {
  const { [SESSION_HEADER]: sessionId, "mcp-protocol-version": revision } = headers;
  if (revision !== undefined && !SESSION_REVISIONS.some((supported) => supported === revision)) {
    throw new HttpError(400, `MCP-Protocol-Version ${quoteText(String(revision))} is not supported for this request.`);
  }
  if (sessionId === undefined) return { key: randomUUID(), features: negotiateFeatures({ protocolVersion: revision }) };
  const features = parseSessionId(String(sessionId), person);
  if (!features) throw new HttpError(404, "Unknown session.");
  return { key: JSON.stringify([person, sessionId]), features };
}

function writeEvent(reply: FastifyReply, message: JsonRpcMessage): void {
  if (!reply.raw.headersSent) {
    const headers = { "content-type": "text/event-stream", "cache-control": "no-store", "x-accel-buffering": "no" };
    reply.hijack().raw.writeHead(200, headers);
  }
  reply.raw.write(`event: message\ndata: ${JSON.stringify(message)}\n\n`);
}
