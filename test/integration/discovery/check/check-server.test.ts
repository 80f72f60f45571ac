import { gzipSync } from "node:zlib";
import { describe, expect, it, onTestFinished } from "vitest";
import { findListingProblems } from "../../../../discovery/check/listing-problems.ts";
import { createHttpClient } from "../../../../net/http/http-client.ts";
import { CONSENT_LINK_TOOLS, SEARCH_TOOL } from "../../../../schemas/rules/protocol.ts";
import {
  checkScriptedHolder,
  getCodes,
  HTML_HEADERS,
  respondWith,
  testNetwork,
} from "../../../support/discovery/check-fixtures.ts";
import {
  buildProfileTools,
  formatEvent,
  STATELESS_SCRIPT,
  sendJson,
  startEventStream,
} from "../../../support/scripted-holder.ts";

const WISH_PROPERTIES = buildProfileTools()[0].inputSchema.properties;
const sendGzipped = (type, serialize) => (response, message) =>
  response.writeHead(200, { "content-type": type, "content-encoding": "gzip" }).end(gzipSync(serialize(message)));
const withTools = (tools) => ({ tools: () => ({ tools }) });
const withPublishSchema = (schema) => withTools(buildProfileTools(schema));

describe("§5: a server is active when it", () => {
  const buildUnrelatedTools = (count) => Array.from({ length: count }, (_, index) => ({ name: `other_${index}` }));
  const pendingReplies = [];
  const withToolPages = (count) => ({
    tools: (cursor = "1") =>
      Number(cursor) < count
        ? { tools: buildUnrelatedTools(1), nextCursor: String(Number(cursor) + 1) }
        : { tools: buildProfileTools() },
  });

  it.each(
    Object.entries({
      "replies as SSE with CRLF, after a comment and a priming event": {
        reply: (response, message) =>
          startEventStream(response).end(`: hello\n\nid: 1\ndata:\n\n${formatEvent(message)}`.replaceAll("\n", "\r\n")),
      },
      "sends a notification and the response to another request first": {
        reply: (response, message) =>
          startEventStream(response).end(
            [{ method: "notifications/message" }, { id: 99, result: {} }, message].map(formatEvent).join(""),
          ),
      },
      "leaves the stream open after its reply": {
        reply: (response, message) => startEventStream(response).write(formatEvent(message)),
      },
      "compresses JSON": { reply: sendGzipped("application/json", JSON.stringify) },
      "compresses events": { reply: sendGzipped("text/event-stream", formatEvent) },
      "echoes the request id as a string": {
        reply: (response, message) => sendJson(response, { ...message, id: String(message.id) }),
      },
      "ends each stream after a priming event, and replies on GET with Last-Event-ID": {
        session: "s",
        reply(response, message) {
          pendingReplies.push(message);
          startEventStream(response).end(`id: ${pendingReplies.length - 1}\nretry: 1\ndata:\n\n`);
        },
        GET: (response, { headers }) =>
          headers["mcp-session-id"] === "s"
            ? startEventStream(response).end(formatEvent(pendingReplies[headers["last-event-id"]]))
            : response.writeHead(400).end(),
      },
      "routes its session by a cookie": {
        reply: (response, message) =>
          message.id === 1 || response.req.headers.cookie === "route=a"
            ? sendJson(response.setHeader("set-cookie", "route=a; HttpOnly"), message)
            : response.writeHead(404).end(),
      },
      "replies with a batch": { reply: (response, message) => sendJson(response, [message]) },
      "sends Application/JSON; charset=UTF-8": {
        reply: (response, message) => sendJson(response, message, 200, "Application/JSON; charset=UTF-8"),
      },
      "closes the connection after each reply": {
        reply: (response, message) => sendJson(response.setHeader("connection", "close"), message),
      },
      "answers a notification with 200 null": { "notifications/initialized": (response) => sendJson(response, null) },
      "answers a notification with 204": { "notifications/initialized": respondWith(204) },
      "answers GET with 404 and DELETE with 405": { session: "s", GET: respondWith(404), DELETE: respondWith(405) },
      "never answers DELETE": { session: "s", DELETE: () => {} },
      "spreads its tools over 20 pages": withToolPages(20),
      "gives a null cursor": { tools: () => ({ tools: buildProfileTools(), nextCursor: null }) },
      "gives the same cursor again": { tools: () => ({ tools: buildProfileTools(), nextCursor: "again" }) },
      "has unrelated tools with invalid schemas": withTools([
        { name: "other", inputSchema: {} },
        null,
        { name: 1 },
        ...buildProfileTools(),
      ]),
      "has sellerName": withPublishSchema({ properties: { ...WISH_PROPERTIES, sellerName: {} } }),
      "supports only revision 2026-07-28": STATELESS_SCRIPT,
    }),
  )("%s", async (_, script) => {
    expect((await checkScriptedHolder(script)).server).toMatchObject({ status: "active", problems: [], warnings: [] });
  });

  it("has location.address, with a warning", async () => {
    const { server } = await checkScriptedHolder(
      withPublishSchema({ properties: { ...WISH_PROPERTIES, location: { properties: { address: {} } } } }),
    );
    expect(server).toMatchObject({
      status: "active",
      warnings: [{ message: expect.stringContaining("location.address") }],
    });
  });

  it("lists 40 other tools before intent_search_offers, which is retained", async () => {
    const searchTool = { name: SEARCH_TOOL, inputSchema: { properties: { statement: {} } } };
    const { server } = await checkScriptedHolder(
      withTools([...buildUnrelatedTools(40), ...buildProfileTools(), searchTool]),
    );
    expect(server.tools).toContain(SEARCH_TOOL);
  });

  it("§7.5: has no registry pointer in its instructions, with a warning that names the server", async () => {
    const initialize = (response, { id }) => sendJson(response, { id, result: { protocolVersion: "2025-11-25" } });
    const { server, url } = await checkScriptedHolder({ initialize });
    expect(server).toMatchObject({ status: "active", warnings: [{ code: "no-registry-pointer", serverUrl: url }] });
  });

  it("requires buyerEmail and has no statement, with a warning", async () => {
    const { server } = await checkScriptedHolder(
      withPublishSchema({ properties: { buyerEmail: {} }, required: ["buyerEmail"] }),
    );
    expect(server).toMatchObject({ status: "active", warnings: [{ code: "wish-unsupported" }] });
  });

  it("lists 100 tools, of which 32 are retained and sanitized, the profile's first", async () => {
    const { server } = await checkScriptedHolder(
      withTools([{ name: "\u202eother\n" }, ...buildUnrelatedTools(95), ...buildProfileTools()]),
    );
    expect(server.tools).toEqual([...CONSENT_LINK_TOOLS, "other", ...buildUnrelatedTools(27).map(({ name }) => name)]);
  });

  it("has at most 20 pages of tools", async () => {
    const { server, getSteps } = await checkScriptedHolder(withToolPages(21));
    expect(server).toMatchObject({ status: "non-conformant", problems: [{ code: "too-many-pages" }] });
    expect(getSteps().filter((step) => step === "tools/list")).toHaveLength(20);
  });
});

describe("§5: a server that", () => {
  const sendResult =
    (value) =>
    (response, { id }) =>
      sendJson(response, { id, result: value });
  const sendRpcError = (response, { id }) => sendJson(response, { id, error: { code: -32603, message: "no" } });

  it.each([
    [
      "ends the stream with no reply",
      "unreachable",
      "no-reply",
      { reply: (response) => startEventStream(response).end(": bye\n\n") },
    ],
    [
      "has bot protection",
      "unreachable",
      "http-status",
      { initialize: respondWith(403, HTML_HEADERS, "SECRET ".repeat(50_000)) },
    ],
    ["answers tools/list with 401", "unreachable", "http-status", { "tools/list": respondWith(401) }],
    ["closes the connection", "unreachable", "connection", { initialize: (response) => response.destroy() }],
    ["answers with HTML", "non-conformant", "not-mcp", { initialize: respondWith(200, HTML_HEADERS, "SECRET") }],
    [
      "answers with other JSON",
      "non-conformant",
      "not-mcp",
      { initialize: (response) => sendJson(response, { ok: true }) },
    ],
    ["lists no tools", "non-conformant", "not-mcp", { "tools/list": sendResult({}) }],
    [
      "rejects initialize and server/discover",
      "non-conformant",
      "mcp-error",
      { initialize: sendRpcError, "server/discover": respondWith(404) },
    ],
    [
      "supports only an unknown revision",
      "non-conformant",
      "mcp-revision",
      { initialize: sendResult({ protocolVersion: "1999" }) },
    ],
    [
      "compresses more than 256 KB",
      "non-conformant",
      "too-large",
      { reply: sendGzipped("application/json", (message) => JSON.stringify(message).padEnd(256 * 1024 + 1)) },
    ],
    [
      "streams comments without end",
      "non-conformant",
      "too-large",
      { reply: (response) => startEventStream(response).write(": more\n".repeat(50_000)) },
    ],
    ["lacks a tool of its profile", "non-conformant", "missing-tool", withTools(buildProfileTools().slice(0, 3))],
    ["asks for Phone", "non-conformant", "contact-field", withPublishSchema({ properties: { Phone: {} } })],
    [
      "keeps Email behind allOf and $ref",
      "non-conformant",
      "contact-field-indirect",
      withPublishSchema({ allOf: [{ $ref: "#/$defs/a" }], $defs: { a: { properties: { Email: {} } } } }),
    ],
  ])("%s is %s: %s", async (_, status, code, script) => {
    const { server, hostCheck } = await checkScriptedHolder(script);
    expect(server).toMatchObject({ status, problems: [{ code, pointer: "/servers/0" }] });
    expect(getCodes(findListingProblems(hostCheck))).toEqual([code, "no-server-passed"]);
    expect(JSON.stringify(hostCheck)).not.toContain("SECRET");
  });

  it("does not answer initialize within timeouts.requestMs (10 seconds by default) is unreachable", async () => {
    expect(createHttpClient().timeouts.requestMs).toBe(10_000);
    const client = createHttpClient({ proxy: testNetwork.proxyUrl, timeouts: { requestMs: 1500 } });
    onTestFinished(client.close);
    const { server } = await checkScriptedHolder({ initialize: () => {} }, client);
    expect(server).toMatchObject({
      status: "unreachable",
      problems: [{ message: expect.stringContaining("1.5 seconds") }],
    });
  });

  it("answers 401 with WWW-Authenticate is unreachable, because it requires authentication", async () => {
    const { server } = await checkScriptedHolder({ initialize: respondWith(401, { "www-authenticate": "Bearer" }) });
    expect(server).toMatchObject({
      status: "unreachable",
      problems: [{ message: expect.stringContaining("requires authentication") }],
    });
  });

  it("redirects /mcp to /mcp/ is not followed, and is told which URL to declare", async () => {
    const { server, url, receivedRequests } = await checkScriptedHolder({
      initialize: respondWith(307, { location: "/mcp/" }),
    });
    expect(server).toMatchObject({
      status: "non-conformant",
      problems: [{ fix: expect.stringContaining(`Declare ${url}/ `) }],
    });
    expect(receivedRequests).toHaveLength(2);
  });

  it("assigns a session id receives it back, and the session is ended even if the check fails", async () => {
    const { receivedRequests, getSteps } = await checkScriptedHolder({
      session: "s-1",
      "tools/list": respondWith(500),
    });
    expect(getSteps()).toEqual(["descriptor", "initialize", "notifications/initialized", "tools/list", "DELETE"]);
    for (const { headers } of receivedRequests.slice(2)) {
      expect(headers).toMatchObject({ "mcp-session-id": "s-1", "mcp-protocol-version": "2025-11-25" });
    }
  });
});
