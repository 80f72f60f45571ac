import type { McpUiHostCapabilities, McpUiHostContext, McpUiInitializeResult } from "@modelcontextprotocol/ext-apps";
import { signal } from "@preact/signals";
import { VIEW_META_KEY, type ViewPage } from "../../../resolver/proxy/view/protocol.ts";
import { VERSION } from "../../../schemas/rules/version.ts";

// MCP Apps' JSON-RPC over postMessage. The extension's `App` class would add 260 KB to a view of about 100 KB.

const PROTOCOL_VERSION = "2026-01-26";
const METHOD_NOT_FOUND = -32601;

export const hostCapabilities = signal<McpUiHostCapabilities>({});
export const hostContext = signal<McpUiHostContext>({});
/** Undefined until the model's tool call has ended. */
export const page = signal<ViewPage | undefined>(undefined);

const pendingRequests = new Map<unknown, { resolve(result: unknown): void; reject(error: unknown): void }>();
let lastRequestId = 0;

function postToHost(message: object): void {
  // The origin of a host's sandbox proxy is unknown to the view.
  parent.postMessage({ jsonrpc: "2.0", ...message }, "*");
}

export function sendNotification(method: string, params: object = {}): void {
  postToHost({ method, params });
}

/** Rejects with an `Error` if the host answers with one, or with `isError` from a `ui/` method. */
export async function sendRequest<Result>(method: string, params: object): Promise<Result> {
  const id = ++lastRequestId;
  const result = await new Promise((resolve, reject) => {
    pendingRequests.set(id, { resolve, reject });
    postToHost({ id, method, params });
  }).finally(() => pendingRequests.delete(id));
  if (method.startsWith("ui/") && (result as { isError?: boolean } | undefined)?.isError) {
    throw new Error(`The chat app declined ${method}.`);
  }
  return result as Result;
}

function handleMessage({ source, data }: MessageEvent): void {
  if (source !== parent || data?.jsonrpc !== "2.0") return;
  const { id, method, params, result, error } = data;
  if (method === undefined) {
    if (error) pendingRequests.get(id)?.reject(new Error(error.message));
    else pendingRequests.get(id)?.resolve(result);
  } else if (method === "ui/notifications/tool-result") {
    page.value = params?._meta?.[VIEW_META_KEY];
  } else if (method === "ui/notifications/host-context-changed") {
    hostContext.value = { ...hostContext.value, ...params };
  } else if (method === "ping" || method === "ui/resource-teardown") {
    postToHost({ id, result: {} });
  } else if (id !== undefined) {
    postToHost({ id, error: { code: METHOD_NOT_FOUND, message: "Method not found." } });
  }
}

export async function connectToHost(): Promise<void> {
  addEventListener("message", handleMessage);
  const result = await sendRequest<McpUiInitializeResult>("ui/initialize", {
    protocolVersion: PROTOCOL_VERSION,
    appInfo: { name: "isto-discovery", version: VERSION },
    appCapabilities: { availableDisplayModes: ["inline"] },
  });
  hostCapabilities.value = result.hostCapabilities ?? {};
  hostContext.value = result.hostContext ?? {};
  sendNotification("ui/notifications/initialized");
}
