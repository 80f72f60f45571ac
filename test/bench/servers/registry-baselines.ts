import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import Fastify from "fastify";
import { z } from "zod";

// The baselines: a bare Fastify route, one that also sends the registry's headers, and a stateless server on the
// official SDK.
const body = readFileSync(process.argv[2]);
const registryHeaders = JSON.parse(process.argv[3]);
const createHandler = (headers) => (request, reply) => {
  reply.headers(headers);
  if (request.headers["if-none-match"] === headers.etag) reply.code(304).send();
  else reply.type("application/json").send(body);
};
const app = Fastify()
  .get("/registry.json", createHandler({ etag: '"list"' }))
  .get("/same-headers/registry.json", createHandler(registryHeaders));

const servers = JSON.parse(body).entries.flatMap(({ id, declared, servers }) =>
  servers.map((server) => ({ host: id, operator: declared.operator.name, ...server.declared, ...server.observed })),
);
const inputSchema = z.object({ country: z.string(), category: z.string() });
const handler = createMcpHandler(() => {
  const server = new McpServer({ name: "peer", version: "1.0.0" });
  server.registerTool("registry_find_holders", { inputSchema }, ({ country, category }) => {
    const holders = servers
      .filter(
        ({ status, countries, categories }) =>
          status === "active" && countries.includes(country) && categories.includes(category),
      )
      .map(({ host, operator, url, countries, categories, languages, profiles, checkedAt }) => ({
        host,
        operator,
        url,
        countries,
        categories,
        languages,
        profiles,
        checkedAt,
      }));
    const result = { outcome: "found", holders };
    return { content: [{ type: "text", text: JSON.stringify(result) }], structuredContent: result };
  });
  return server;
});
const mcp = createServer(toNodeHandler(handler)).listen(0, "127.0.0.1", async () => {
  process.send({
    fastify: await app.listen({ host: "127.0.0.1", port: 0 }),
    sdk: `http://127.0.0.1:${mcp.address().port}`,
  });
});
process.on("disconnect", () => process.exit());
