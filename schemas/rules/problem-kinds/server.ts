import { limits } from "../limits.ts";
import { ISTO_META_KEY, PUBLISHER_META_KEY, REGISTRY_POINTER } from "../protocol.ts";
import type { ProblemKind } from "./kind.ts";

/** Problems of an MCP server. */
export const serverKinds = {
  "not-mcp": {
    section: "§5.1",
    effect: "non-conformant",
    summary: "The response is not valid MCP.",
    fix: "Serve MCP over Streamable HTTP at the declared url.",
  },
  "mcp-error": {
    section: "§5.1",
    effect: "non-conformant",
    summary: "The server responded with an MCP error.",
    fix: "Allow initialize and tools/list for any client, without authentication.",
  },
  "mcp-revision": {
    section: "§5.1",
    effect: "non-conformant",
    isExtension: true,
    summary: "The server supports no MCP revision that this client supports.",
    fix: "Support a revision from 2024-11-05 to 2026-07-28.",
  },
  "too-many-pages": {
    section: "§5.2",
    effect: "non-conformant",
    isExtension: true,
    summary: `The tool list has more than ${limits.toolPages} pages.`,
    fix: "Put more tools on each page, and omit nextCursor on the last.",
  },
  "missing-tool": {
    section: "§5.2",
    effect: "non-conformant",
    summary: "The server lacks a tool of a profile that it declares.",
    fix: "List every tool of the profile.",
  },
  "contact-field": {
    section: "§5.3",
    effect: "non-conformant",
    summary: "intent_publish_intent asks for contact data.",
    fix: "Remove the property: the person gives contact data on the consent page.",
  },
  "contact-field-indirect": {
    section: "§5.3",
    effect: "non-conformant",
    isExtension: true,
    summary: "intent_publish_intent asks for contact data, behind allOf, anyOf, oneOf or $ref.",
    fix: "Remove the property: the person gives contact data on the consent page.",
  },
  "contact-field-nested": {
    section: "§5.3",
    effect: "warning",
    isExtension: true,
    summary: "A nested property of intent_publish_intent is named like contact data.",
    fix: "Make sure that it takes no contact data, or rename it.",
  },
  "wish-unsupported": {
    section: "§5.2",
    effect: "warning",
    isExtension: true,
    summary: "A tool's input schema prevents agents from sending some or all wishes.",
    fix: "Accept the wish as the string property statement, and make every other property optional.",
  },
  "hidden-limit-unsupported": {
    section: "§5.2",
    effect: "warning",
    isExtension: true,
    summary: "Agents cannot send a wish that has a hidden price limit.",
    fix: "Add an optional number property named after your currency, such as hiddenLimitEur.",
  },
  "intent-code-unsupported": {
    section: "§5.2",
    effect: "warning",
    isExtension: true,
    summary: "A tool's input schema prevents agents from reading or withdrawing a wish.",
    fix: "Identify the wish by the property intentCode, and make every other property optional.",
  },
  "no-registry-pointer": {
    section: "§7.5",
    effect: "warning",
    summary: "The server's instructions do not point agents to the registry.",
    fix: `Add this line to the instructions: ${REGISTRY_POINTER}`,
  },
  "mcp-registry-entry": {
    section: "§8.1",
    effect: "warning",
    summary: "The MCP Registry has no entry with this mcpRegistryName and url.",
    fix: "Publish the server to the MCP Registry with this url as a remote, or correct mcpRegistryName.",
  },
  "mcp-registry-meta": {
    section: "§8.2",
    effect: "warning",
    summary: "The server's entry in the MCP Registry does not point to this descriptor and the registry.",
    fix: `Set descriptor and registry in _meta["${PUBLISHER_META_KEY}"]["${ISTO_META_KEY}"] of server.json.`,
  },
  "unchecked-binding": {
    section: "§5",
    effect: "warning",
    summary: "The binding is not mcp, so the server is neither checked nor offered.",
    fix: 'Set "binding": "mcp" if it is an MCP server.',
  },
} as const satisfies Record<string, ProblemKind>;
