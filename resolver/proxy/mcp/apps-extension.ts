import { isObject } from "../../../schemas/rules/shape.ts";
import type { ToolService } from "../types.ts";
import { COMMAND_TOOL_NAME, QUERY_TOOL_NAME, type ViewPage } from "../view/protocol.ts";

// MCP Apps, revision 2026-01-26: what a server declares and lists.

const EXTENSION_ID = "io.modelcontextprotocol/ui";
const MIME_TYPE = "text/html;profile=mcp-app";

/** It declares no `csp`, so the host blocks all of the view's network access. */
export const VIEW_RESOURCE = {
  uri: "ui://isto-discovery/view.html",
  name: "Isto Intents",
  mimeType: MIME_TYPE,
  _meta: { ui: { prefersBorder: false } },
};

export const VIEW_SERVER_CAPABILITIES = { resources: {}, extensions: { [EXTENSION_ID]: {} } };

/** The model's tools whose results the view displays. */
export const PAGE_TYPES_BY_TOOL: ReadonlyMap<string, ViewPage["type"]> = new Map([
  ["intent_publish_intent", "request"],
  ["intent_search_offers", "request"],
  ["intent_list_intents", "overview"],
]);

const VIEW_TOOLS = [
  defineViewTool(QUERY_TOOL_NAME, "Load the Isto view's data", ["request"], { readOnlyHint: true }),
  defineViewTool(COMMAND_TOOL_NAME, "Apply your action in the Isto view", ["request", "tokenId", "signature"], {
    readOnlyHint: false,
  }),
];

export function hasViewCapability(capabilities: unknown): boolean {
  const extension =
    isObject(capabilities) && isObject(capabilities.extensions) && capabilities.extensions[EXTENSION_ID];
  return isObject(extension) && Array.isArray(extension.mimeTypes) && extension.mimeTypes.includes(MIME_TYPE);
}

/** The `tools` of `tools/list`. A client without the extension would offer the view's tools to its model. */
export function listTools({ definitions, loadViewHtml }: ToolService, supportsView: boolean): object[] {
  if (!supportsView || !loadViewHtml) return definitions;
  const _meta = { ui: { resourceUri: VIEW_RESOURCE.uri } };
  return [...definitions.map((tool) => (PAGE_TYPES_BY_TOOL.has(tool.name) ? { ...tool, _meta } : tool)), ...VIEW_TOOLS];
}

/** The result of `resources/read`, or undefined for an unknown `uri`. */
export async function readResource({ loadViewHtml }: ToolService, uri: unknown) {
  if (!loadViewHtml || uri !== VIEW_RESOURCE.uri) return undefined;
  const { name: _, ...resource } = VIEW_RESOURCE;
  return { contents: [{ ...resource, text: await loadViewHtml() }] };
}

function defineViewTool(name: string, title: string, argumentNames: string[], annotations: object) {
  const properties = Object.fromEntries(argumentNames.map((argumentName) => [argumentName, { type: "string" }]));
  return {
    name,
    title,
    description: "Only for the Isto view, which the person operates. A model cannot use it.",
    inputSchema: { type: "object", properties, required: argumentNames },
    annotations,
    _meta: { ui: { visibility: ["app"] } },
  };
}
