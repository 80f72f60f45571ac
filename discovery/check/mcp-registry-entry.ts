import type { HttpClient } from "../../net/http/http-client.ts";
import type { DeclaredServer } from "../../schemas/json/generated/holder-descriptor.ts";
import type { McpRegistryResult } from "../../schemas/json/generated/registry.ts";
import { normalizeUrl } from "../../schemas/rules/declared.ts";
import { IstoError } from "../../schemas/rules/errors.ts";
import { decodeText } from "../../schemas/rules/json.ts";
import { limits } from "../../schemas/rules/limits.ts";
import { createProblem, type Problem } from "../../schemas/rules/problems.ts";
import { DESCRIPTOR_PATH, getDescriptorUrl, ISTO_META_KEY, PUBLISHER_META_KEY } from "../../schemas/rules/protocol.ts";
import { getProperty, isObject, toArray } from "../../schemas/rules/shape.ts";
import { tryParseJson } from "../../util/try-parse-json.ts";

export interface McpRegistryCheck {
  /** §8.1 */
  result: McpRegistryResult;
  warnings: Problem[];
}

export interface McpRegistryCheckOptions {
  mcpRegistryUrl: string;
  /** The host that publishes the descriptor, if known. */
  host: string | undefined;
  signal?: AbortSignal | undefined;
}

/** §8: compares a server with its entry in the MCP Registry. Rejects if that registry gives no usable response. */
export async function checkMcpRegistryEntry(
  httpClient: HttpClient,
  { url: serverUrl, mcpRegistryName = "" }: DeclaredServer,
  { mcpRegistryUrl, host, signal }: McpRegistryCheckOptions,
): Promise<McpRegistryCheck> {
  const path = `/v0.1/servers/${encodeURIComponent(mcpRegistryName)}/versions/latest`;
  const { status, body } = await httpClient.request(mcpRegistryUrl.replace(/\/$/, "") + path, {
    urlPolicy: "trusted",
    maxBytes: limits.serverReplyBytes,
    signal,
  });
  if (status === 404) {
    const message = `The MCP Registry has no entry named ${mcpRegistryName}.`;
    return { result: "absent", warnings: [createProblem("mcp-registry-entry", { message, serverUrl })] };
  }
  const entry = status === 200 ? getProperty(tryParseJson(decodeText(body)), "server") : undefined;
  if (!isObject(entry))
    throw new IstoError("unavailable", `The MCP Registry answered with status ${status} and no entry.`);

  const warnings: Problem[] = [];
  const isMatch = toArray(entry.remotes).some((remote) => parseUrlProperty(remote, "url") === serverUrl);
  if (!isMatch) {
    const message = `The MCP Registry entry ${mcpRegistryName} has no remote with this server's url.`;
    warnings.push(createProblem("mcp-registry-entry", { message, serverUrl }));
  }
  if (!hasIstoMeta(entry, host)) warnings.push(createProblem("mcp-registry-meta", { serverUrl }));
  return { result: isMatch ? "match" : "mismatch", warnings };
}

/** §8.2 */
function hasIstoMeta({ _meta }: Record<string, unknown>, host: string | undefined): boolean {
  const meta = getProperty(getProperty(_meta, PUBLISHER_META_KEY), ISTO_META_KEY);
  const descriptorUrl = parseUrlProperty(meta, "descriptor");
  const hasDescriptor = host ? descriptorUrl === getDescriptorUrl(host) : descriptorUrl.endsWith(DESCRIPTOR_PATH);
  return hasDescriptor && parseUrlProperty(meta, "registry") !== "";
}

function parseUrlProperty(value: unknown, name: string): string {
  const url = getProperty(value, name);
  return typeof url === "string" ? normalizeUrl(url) : "";
}
