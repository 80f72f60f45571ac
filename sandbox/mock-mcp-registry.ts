import type { RequestListener } from "node:http";
import { getDescriptorUrl, ISTO_META_KEY, PUBLISHER_META_KEY, REFERENCE_REGISTRY } from "../schemas/rules/protocol.ts";
import type { SampleHolder } from "./holder/holder.ts";
import { sendJson } from "./loopback.ts";

/** §8: serves the MCP Registry entries of the sample holders, so that no lookup leaves this machine. */
export function createMockMcpRegistry(holders: SampleHolder[]): RequestListener {
  const entries = holders.flatMap(({ profile, descriptor }) => {
    const meta = { descriptor: getDescriptorUrl(profile.host), registry: REFERENCE_REGISTRY };
    const _meta = { [PUBLISHER_META_KEY]: { [ISTO_META_KEY]: meta } };
    return descriptor.servers.map(({ mcpRegistryName, url }) => ({ name: mcpRegistryName, remotes: [{ url }], _meta }));
  });
  return (request, response) => {
    const server = entries.find(({ name }) => name && request.url?.includes(encodeURIComponent(name)));
    if (server) sendJson(response, 200, { server });
    else sendJson(response, 404, {});
  };
}
