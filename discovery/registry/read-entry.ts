import type { Entry, ListedServer, Observed } from "../../schemas/json/generated/registry.ts";
import { normalizeOperator, normalizeServer } from "../../schemas/rules/declared.ts";
import { limits } from "../../schemas/rules/limits.ts";
import { STATUSES } from "../../schemas/rules/protocol.ts";
import { isObject } from "../../schemas/rules/shape.ts";
import { sanitizeText } from "../../schemas/rules/text.ts";
import { omitUndefined, readHost, readObject, readStrings, readText, readTimestamp } from "./field-readers.ts";

export interface EntryResult {
  entry: Entry;
  /** The number of its servers that were malformed or duplicates. */
  skippedServerCount: number;
}

const MCP_REGISTRY_RESULTS = ["match", "mismatch", "absent"] as const;

/** Normalizes one item of a registry's list, or returns `undefined` if it is malformed. */
export function readEntry(item: unknown): EntryResult | undefined {
  // Declared fields may be properties of the entry or of its `declared` object.
  const entry = readObject(item);
  const fields = readObject(entry.declared);
  const getField = (name: string): unknown => (name in fields ? fields[name] : entry[name]);
  const serversField = getField("servers");
  const rawServers = Array.isArray(serversField) ? serversField : [];
  const operator = readObject(getField("operator"));
  const name = readText(operator.name);
  const servers = readServers(rawServers);
  if (!name || servers.length === 0) return undefined;
  const id = readHost(getField("host") ?? getField("id"));
  if (!id) return undefined;
  const declared = { operator: normalizeOperator({ name, contact: readText(operator.contact) ?? "" }) };
  return { entry: { id, declared, servers }, skippedServerCount: rawServers.length - servers.length };
}

/** Omits malformed servers and repeated URLs (§2.1). */
function readServers(rawServers: unknown[]): ListedServer[] {
  const serversByUrl = new Map<string, ListedServer>();
  for (const rawServer of rawServers) {
    const server = readServer(readObject(rawServer));
    if (server && !serversByUrl.has(server.declared.url)) serversByUrl.set(server.declared.url, server);
  }
  return [...serversByUrl.values()];
}

function readServer(server: Record<string, unknown>): ListedServer | undefined {
  const declared = isObject(server.declared) ? server.declared : server;
  const observed = readObserved(readObject(server.observed));
  const { url, deprecated = server.deprecated } = declared;
  const hasDeprecatedStatus = declared.status === "deprecated" || server.status === "deprecated";
  const countries = readStrings(declared.countries);
  const categories = readStrings(declared.categories);
  if (!observed || !countries || !categories || typeof url !== "string" || url.length > limits.urlLength) {
    return undefined;
  }
  return {
    declared: normalizeServer({
      url,
      binding: readText(declared.binding) ?? "mcp",
      profiles: readStrings(declared.profiles) ?? [],
      countries,
      categories,
      languages: readStrings(declared.languages) ?? [],
      mcpRegistryName: readText(declared.mcpRegistryName),
      deprecated: hasDeprecatedStatus || (typeof deprecated === "boolean" ? deprecated : undefined),
    }),
    observed,
  };
}

function readObserved(observed: Record<string, unknown>): Observed | undefined {
  const status = readText(observed.status)?.toLowerCase();
  if (!status) return undefined;
  return omitUndefined({
    // A status from a later protocol version must not be offered as active.
    status: STATUSES.find((candidate) => candidate === status) ?? "unchecked",
    checkedAt: readTimestamp(observed.checkedAt),
    lastOkAt: readTimestamp(observed.lastOkAt),
    tools: readStrings(observed.tools)?.map((tool) => sanitizeText(tool, limits.toolNameLength)),
    serverName: readText(observed.serverName),
    mcpRegistry: MCP_REGISTRY_RESULTS.find((candidate) => candidate === observed.mcpRegistry),
    problem: readText(observed.problem),
  });
}
