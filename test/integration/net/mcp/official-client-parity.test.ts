import { randomUUID } from "node:crypto";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { InMemoryEventStore } from "@modelcontextprotocol/sdk/examples/shared/inMemoryEventStore.js";
import { McpServer as McpServerV1 } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { createMcpHandler, inputRequired, McpServer } from "@modelcontextprotocol/server";
import { afterAll, expect, it } from "vitest";
import { z } from "zod";
import { createHttpClient } from "../../../../net/http/http-client.ts";
import { connectMcp } from "../../../../net/mcp/mcp-client.ts";
import { startTestNetwork } from "../../../support/test-network.ts";

// A differential test: this project's client and the official one must observe the same from the official servers.

const testNetwork = await startTestNetwork();
const httpClient = createHttpClient();
afterAll(() => httpClient.close().then(testNetwork.close));

const SERVER_INFO = { name: "parity", version: "1.0.0" };
const SERVER_OPTIONS = { instructions: "Call echo." };
const townSchema = z.string().meta({ "x-mcp-header": "Town" });
const echoArguments = (args) => ({ content: [{ type: "text", text: args.town }], structuredContent: args });
const throwError = () => {
  throw new Error("The database is down.");
};
const CALLS = [
  ["echo", { town: "Brno" }],
  ["echo", { town: "Žilina\r\nx: y 🚗" }],
  ["echo", { town: 5 }],
  ["deferred", { town: "Brno" }],
  ["failing", {}],
  ["undefined_tool", {}],
];

function createV1Handler(transportOptions) {
  const transports = new Map();
  return async (request, response) => {
    let transport = transports.get(request.headers["mcp-session-id"]);
    if (!transport) {
      transport = new StreamableHTTPServerTransport({
        sessionIdGenerator: randomUUID,
        onsessioninitialized: (sessionId) => transports.set(sessionId, transport),
        ...transportOptions,
      });
      const server = new McpServerV1(SERVER_INFO, SERVER_OPTIONS);
      server.registerTool("echo", { inputSchema: { town: townSchema } }, echoArguments);
      server.registerTool("failing", {}, throwError);
      server.registerTool("deferred", { inputSchema: { town: townSchema } }, async (args, { closeSSEStream }) => {
        closeSSEStream?.();
        // The example store orders events by their timestamp in milliseconds.
        await new Promise((resolve) => setTimeout(resolve, 5));
        return echoArguments(args);
      });
      await server.connect(transport);
    }
    await transport.handleRequest(request, response);
  };
}

function createV2Handler(legacy) {
  const createServer = () => {
    const server = new McpServer(SERVER_INFO, SERVER_OPTIONS);
    const inputSchema = z.object({ town: townSchema });
    server.registerTool("echo", { inputSchema }, echoArguments);
    server.registerTool("failing", {}, throwError);
    server.registerTool("deferred", { inputSchema }, (args, { mcpReq }) =>
      legacy === "reject" && !mcpReq.requestState() ? inputRequired({ requestState: "queued" }) : echoArguments(args),
    );
    return server;
  };
  return toNodeHandler(createMcpHandler(createServer, { legacy }));
}

async function runCalls(callTool) {
  const outcomes = [];
  for (const [name, args] of CALLS) {
    outcomes.push(
      await callTool(name, args).then(
        ({ content, structuredContent, isError = false }) => ({ content, structuredContent, isError }),
        (error) => ({ errorCode: error.rpc?.code ?? error.code }),
      ),
    );
  }
  return outcomes;
}

async function observeWithLocalClient(url) {
  const connection = await connectMcp(httpClient, url, { urlPolicy: "trusted" });
  const tools = await connection.listTools();
  const outcomes = await runCalls(connection.callTool);
  await connection.close();
  return { serverName: connection.serverName, instructions: connection.instructions, tools, outcomes };
}

async function observeWithOfficialClient(url, mode) {
  const client = new Client(SERVER_INFO, { versionNegotiation: { mode } });
  await client.connect(new StreamableHTTPClientTransport(new URL(url)));
  const { tools } = await client.listTools();
  const outcomes = await runCalls((name, args) => client.callTool({ name, arguments: args }));
  const metadata = { serverName: client.getServerVersion().name, instructions: client.getInstructions() };
  await client.close();
  return { ...metadata, tools, outcomes };
}

it.each([
  ["1.x with event streams", "legacy", () => createV1Handler({})],
  ["1.x with JSON responses", "legacy", () => createV1Handler({ enableJsonResponse: true })],
  [
    "1.x with resumable streams",
    "legacy",
    () => createV1Handler({ eventStore: new InMemoryEventStore(), retryInterval: 50 }),
  ],
  ["2.x with initialize", "legacy", () => createV2Handler("stateless")],
  ["2.x with revision 2026-07-28 only", "auto", () => createV2Handler("reject")],
])("matches the official client against the server SDK %s", async (_, mode, createHandler) => {
  const url = `${await testNetwork.serveHttp(createHandler())}/mcp`;
  const observed = await observeWithLocalClient(url);
  expect(observed).toEqual(await observeWithOfficialClient(url, mode));
  expect(observed.outcomes[3].structuredContent).toEqual({ town: "Brno" });
});
