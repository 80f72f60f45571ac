import { getErrorMessage, IstoError } from "../../../schemas/rules/errors.ts";
import { isObject } from "../../../schemas/rules/shape.ts";
import { raceWithSignal } from "../../../util/single-flight.ts";
import { INSTRUCTIONS } from "../../tools/instructions.ts";
import type { Form, ToolCall, ToolService } from "../types.ts";
import {
  hasViewCapability,
  listTools,
  readResource,
  VIEW_RESOURCE,
  VIEW_SERVER_CAPABILITIES,
} from "./apps-extension.ts";
import {
  createErrorResponse,
  ERROR_CODES,
  hasFormCapability,
  type JsonRpcMessage,
  SERVER_INFO,
  SESSION_REVISIONS,
} from "./protocol.ts";

/** What `initialize` established. */
export type ClientFeatures = Pick<ToolCall, "revision" | "supportsForms" | "supportsView">;

/** The transport's view of the client that sent a message. */
export interface Session {
  /** Unique per client and person. Request ids are scoped to it. */
  key: string;
  scope: ToolCall["scope"];
  features: ClientFeatures;
  connection?: ToolCall["connection"];
  /** With `signal`, delivery may be deferred until it aborts. Without it, an undeliverable message is dropped. */
  send(message: JsonRpcMessage, signal?: AbortSignal): void;
}

export interface SessionDispatcher {
  /** Never rejects. Resolves to undefined for a notification, a response or a cancelled request. */
  dispatch(message: JsonRpcMessage, session: Session): Promise<JsonRpcMessage | undefined>;
  /** Fails the session's unanswered forms. */
  closeSession(key: string): void;
}

export function negotiateFeatures(initializeParams: unknown): ClientFeatures {
  const { protocolVersion, capabilities } = isObject(initializeParams) ? initializeParams : {};
  const revision = SESSION_REVISIONS.find((candidate) => candidate === protocolVersion) ?? SESSION_REVISIONS[0];
  return { revision, supportsForms: hasFormCapability(capabilities), supportsView: hasViewCapability(capabilities) };
}

/**
 * Serves the revisions up to 2025-11-25. The MCP SDK's server is not used for them: it adds 13 MB to an idle stdio
 * proxy, and over HTTP it binds each session to one process.
 */
export function createSessionDispatcher(service: ToolService): SessionDispatcher {
  const callControllers = new Map<string, AbortController>();
  const pendingForms = new Map<string, { sessionKey: string; resolve(result: unknown): void }>();
  const getKey = (session: Session, id: unknown): string => JSON.stringify([session.key, id]);

  /** Resolves to undefined if the client answers with an error. */
  async function sendForm(session: Session, params: Form, signal: AbortSignal): Promise<unknown> {
    const id = crypto.randomUUID();
    const result = new Promise((resolve) =>
      pendingForms.set(getKey(session, id), { sessionKey: session.key, resolve }),
    );
    const completion = new AbortController();
    try {
      session.send({ jsonrpc: "2.0", id, method: "elicitation/create", params }, completion.signal);
      return await raceWithSignal(result, signal);
    } finally {
      completion.abort();
      pendingForms.delete(getKey(session, id));
      if (signal.aborted)
        session.send({ jsonrpc: "2.0", method: "notifications/cancelled", params: { requestId: id } });
    }
  }

  async function callTool(id: unknown, params: Record<string, unknown>, session: Session) {
    const args = params.arguments ?? {};
    if (typeof params.name !== "string" || !isObject(args)) {
      return createErrorResponse(
        id,
        ERROR_CODES.invalidParams,
        "params.name must be a string, and params.arguments an object.",
      );
    }
    const controller = new AbortController();
    callControllers.set(getKey(session, id), controller);
    try {
      const result = await service.handleCall({
        ...session.features,
        name: params.name,
        args,
        scope: session.scope,
        connection: session.connection,
        signal: controller.signal,
        sendForm: (form, signal) => sendForm(session, form, signal),
      });
      return { jsonrpc: "2.0", id, result };
    } catch (error) {
      const code = error instanceof IstoError ? ERROR_CODES.invalidParams : ERROR_CODES.internalError;
      return controller.signal.aborted ? undefined : createErrorResponse(id, code, getErrorMessage(error));
    } finally {
      callControllers.delete(getKey(session, id));
    }
  }

  async function dispatch(message: JsonRpcMessage, session: Session): Promise<JsonRpcMessage | undefined> {
    const { id, method } = message;
    const params = isObject(message.params) ? message.params : {};
    if (method === undefined) return void pendingForms.get(getKey(session, id))?.resolve(message.result);
    if (method === "notifications/cancelled") callControllers.get(getKey(session, params.requestId))?.abort();
    if (id === undefined) return undefined;
    const hasView = session.features.supportsView && service.loadViewHtml !== undefined;
    if (hasView && method === "resources/list") return { jsonrpc: "2.0", id, result: { resources: [VIEW_RESOURCE] } };
    if (hasView && method === "resources/templates/list")
      return { jsonrpc: "2.0", id, result: { resourceTemplates: [] } };
    switch (method) {
      case "initialize": {
        const protocolVersion = session.features.revision;
        const result = {
          protocolVersion,
          capabilities: { tools: {}, ...(hasView && VIEW_SERVER_CAPABILITIES) },
          serverInfo: SERVER_INFO,
          instructions: INSTRUCTIONS,
        };
        return { jsonrpc: "2.0", id, result };
      }
      case "ping":
        return { jsonrpc: "2.0", id, result: {} };
      case "tools/list":
        return { jsonrpc: "2.0", id, result: { tools: listTools(service, hasView) } };
      case "tools/call":
        return callTool(id, params, session);
      case "resources/read": {
        const result = await readResource(service, params.uri);
        return result
          ? { jsonrpc: "2.0", id, result }
          : createErrorResponse(id, ERROR_CODES.resourceNotFound, "Unknown resource.");
      }
      default:
        return createErrorResponse(id, ERROR_CODES.methodNotFound, "Method not found.");
    }
  }

  return {
    dispatch,
    closeSession(key) {
      for (const { sessionKey, resolve } of pendingForms.values()) if (sessionKey === key) resolve(undefined);
    },
  };
}
