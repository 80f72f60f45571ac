import { afterAll, describe, expect, it, onTestFinished } from "vitest";
import { createHttpClient } from "../../../../net/http/http-client.ts";
import { connectMcp } from "../../../../net/mcp/mcp-client.ts";
import { McpResponseError } from "../../../../net/mcp/mcp-error.ts";
import {
  createScriptedHolder,
  formatEvent,
  STATELESS_SCRIPT,
  sendJson,
  startEventStream,
} from "../../../support/scripted-holder.ts";
import { startTestNetwork } from "../../../support/test-network.ts";

const testNetwork = await startTestNetwork();
afterAll(testNetwork.close);

const RESULT = { content: [], structuredContent: { intentCode: "c-1" } };
const sendResult = (response, { id }) => sendJson(response, { id, result: RESULT });

function createClient(timeouts) {
  const httpClient = createHttpClient({ proxy: testNetwork.proxyUrl, timeouts });
  onTestFinished(httpClient.close);
  return httpClient;
}

async function connectToScript(script, timeouts) {
  const holder = createScriptedHolder(testNetwork, script);
  const connection = await connectMcp(createClient(timeouts), holder.url);
  const getRequests = (step) => holder.receivedRequests.filter((request) => request.step === step);
  return { holder, connection, getRequests };
}

/** Returns a handler that uses `firstHandler` for the first request and `nextHandler` for the others. */
function handleFirstRequest(firstHandler, nextHandler) {
  let requestCount = 0;
  return (...args) => (requestCount++ === 0 ? firstHandler : nextHandler)(...args);
}

describe("session expiry", () => {
  it("opens one new session for all concurrent callers, and executes each call once", async () => {
    const holder = testNetwork.addHolder("restarted.example");
    const connection = await connectMcp(createClient(), holder.url);
    holder.restart();
    await Promise.all(["kombi", "byt"].map((statement) => connection.callTool("intent_publish_intent", { statement })));
    expect([holder.intents.size, holder.sessions.size]).toEqual([2, 1]);
    await connection.close();
    expect(holder.sessions.size).toBe(0);
  });

  it.each([
    [404, ""],
    [400, "Invalid or missing session ID"],
    [400, '{"id":null,"error":{"code":-32000,"message":"Bad Request: No valid session ID provided"}}'],
    [400, '{"id":null,"error":{"code":-32000,"message":"Bad Request: Server not initialized"}}'],
  ])("resends a call after status %i with the body %j", async (status, body) => {
    const sendRejection = (response) => response.writeHead(status, { "content-type": "application/json" }).end(body);
    const { connection, getRequests } = await connectToScript({
      session: "s",
      "tools/call": handleFirstRequest(sendRejection, sendResult),
    });
    expect(await connection.callTool("tool", {})).toMatchObject(RESULT);
    expect(getRequests("initialize")).toHaveLength(2);
  });

  it("does not resend a call after a bare 400, and opens a new session for the next call", async () => {
    const sendRejection = (response) => response.writeHead(400).end();
    const { connection, getRequests } = await connectToScript({
      session: "s",
      "tools/call": handleFirstRequest(sendRejection, sendResult),
    });
    await expect(connection.callTool("tool", {})).rejects.toMatchObject({ sent: true, head: { status: 400 } });
    expect(getRequests("tools/call")).toHaveLength(1);
    expect(await connection.callTool("tool", {})).toMatchObject(RESULT);
    expect(getRequests("initialize")).toHaveLength(2);
  });

  it("reports sent: false if the new session cannot be opened", async () => {
    const script = { session: "s", "tools/call": (response) => response.writeHead(404).end() };
    const { connection } = await connectToScript(script);
    script.initialize = (response) => response.writeHead(503).end();
    await expect(connection.callTool("tool", {})).rejects.toMatchObject({ sent: false });
  });
});

it.each([
  ["drops the connection", (response) => response.destroy(), "connection"],
  ["answers 500", (response) => response.writeHead(500).end(), "http-status"],
  [
    "answers 400 with an error page",
    (response) => response.writeHead(400).end("<p>Invalid session</p>".repeat(99)),
    "http-status",
  ],
  [
    "answers 400 with an unrelated error that mentions a session",
    (response, { id }) => sendJson(response, { id, error: { code: 1, message: "session.commit() failed" } }, 400),
    "http-status",
  ],
  [
    "nests its result 10,000 levels deep",
    (response, { id }) =>
      startEventStream(response).end(`data: {"id":${id},"result":{"a":${"[".repeat(1e4)}${"]".repeat(1e4)}}}\n\n`),
    "not-mcp",
  ],
])("reports sent: true and does not resend a call if the server %s", async (_, handler, code) => {
  const { holder, connection } = await connectToScript({ session: "s", "tools/call": handler });
  await expect(connection.callTool("tool", {})).rejects.toMatchObject({ sent: true, problem: { code } });
  expect(holder.getSteps()).toEqual(["initialize", "notifications/initialized", "tools/call"]);
});

describe("stream resumption", () => {
  const PRIMING_EVENT = "id: e-1\nretry: 10\ndata:\n\n";
  const endAfterPriming = (response) => startEventStream(response).end(PRIMING_EVENT);

  it.each([
    ["ends", endAfterPriming],
    ["breaks", (response) => startEventStream(response).write(PRIMING_EVENT, () => response.socket.end())],
  ])("polls with Last-Event-ID if the stream %s after a priming event", async (_, handler) => {
    const { connection, getRequests } = await connectToScript({
      session: "s",
      "tools/call": handler,
      GET: handleFirstRequest(
        (response) => startEventStream(response).end("id: e-2\ndata:\n\n"),
        (response) =>
          startEventStream(response).write(formatEvent({ id: getRequests("tools/call")[0].id, result: RESULT })),
      ),
    });
    expect(await connection.callTool("tool", {})).toMatchObject(RESULT);
    expect(getRequests("GET").map(({ headers }) => headers)).toMatchObject([
      { "last-event-id": "e-1", "mcp-session-id": "s" },
      { "last-event-id": "e-2", "mcp-session-id": "s" },
    ]);
    expect(getRequests("tools/call")).toHaveLength(1);
  });

  it.each([
    ["answers 404", (response) => response.writeHead(404).end(), "no-reply"],
    ["answers 429", (response) => response.writeHead(429).end(), "no-reply"],
    ["drops the connection", (response) => response.destroy(), "no-reply"],
    ["never sends the result", (response) => startEventStream(response).write(": open\n\n"), "timeout"],
  ])("reports an unknown outcome if the GET %s", async (_, handler, code) => {
    const timeouts = code === "timeout" ? { toolCallMs: 1000 } : {};
    const { connection, getRequests } = await connectToScript(
      { session: "s", "tools/call": endAfterPriming, GET: handler },
      timeouts,
    );
    const error = await connection.callTool("tool", {}).catch((error) => error);
    expect(error).toMatchObject({ sent: true, problem: { code } });
    expect(error).not.toBeInstanceOf(McpResponseError);
    expect(getRequests("tools/call")).toHaveLength(1);
  });
});

describe("cancellation", () => {
  it("sends notifications/cancelled after a timeout, before it ends the session", async () => {
    const { holder, connection, getRequests } = await connectToScript(
      { session: "s", "tools/call": () => {} },
      { toolCallMs: 500 },
    );
    await expect(connection.callTool("tool", {})).rejects.toMatchObject({ sent: true, problem: { code: "timeout" } });
    await connection.close();
    expect(holder.receivedRequests.slice(-2)).toMatchObject([
      {
        step: "notifications/cancelled",
        params: { requestId: getRequests("tools/call")[0].id },
        headers: { "mcp-session-id": "s" },
      },
      { step: "DELETE" },
    ]);
  });

  it("sends notifications/cancelled after an abort", async () => {
    const controller = new AbortController();
    const { holder, connection } = await connectToScript({ "tools/call": () => controller.abort() });
    await expect(connection.callTool("tool", {}, controller)).rejects.toMatchObject({ problem: { code: "cancelled" } });
    await connection.close();
    expect(holder.getSteps().at(-1)).toBe("notifications/cancelled");
  });
});

describe("revision 2026-07-28", () => {
  const requireInput =
    (fields) =>
    (response, { id }) =>
      sendJson(response, { id, result: { resultType: "input_required", ...fields } });

  it("continues a call with a bare requestState", async () => {
    const { connection, getRequests } = await connectToScript({
      ...STATELESS_SCRIPT,
      "tools/call": handleFirstRequest(requireInput({ requestState: "state-1" }), sendResult),
    });
    expect(await connection.callTool("tool", { statement: "byt" })).toMatchObject(RESULT);
    expect(getRequests("tools/call").map(({ params }) => [params.requestState, params.arguments])).toEqual([
      [undefined, { statement: "byt" }],
      ["state-1", { statement: "byt" }],
    ]);
  });

  it.each([
    ["requests input", { requestState: "s", inputRequests: { email: { method: "elicitation/create" } } }, "not-mcp"],
    ["never completes the call", { requestState: "s" }, "timeout"],
  ])("fails if the server %s", async (_, fields, code) => {
    const timeouts = code === "timeout" ? { toolCallMs: 800 } : {};
    const { connection } = await connectToScript({ ...STATELESS_SCRIPT, "tools/call": requireInput(fields) }, timeouts);
    await expect(connection.callTool("tool", {})).rejects.toMatchObject({ sent: true, problem: { code } });
  });
});

it("returns a session's cookies to that session only", async () => {
  let sessionCount = 0;
  const { holder, connection } = await connectToScript({
    session: "s",
    initialize(response, { id }) {
      const cookies = [
        `route=${++sessionCount}; Secure; Expires=Fri, 01 Jan 2100 00:00:00 GMT`,
        "other=1; Path=/other",
      ];
      sendJson(response.setHeader("set-cookie", cookies), { id, result: { protocolVersion: "2025-11-25" } });
    },
    "tools/call": handleFirstRequest((response) => response.writeHead(404).end(), sendResult),
  });
  await connection.callTool("tool", {});
  await connection.close();
  expect(holder.receivedRequests.map(({ step, headers }) => [step, headers.cookie])).toEqual([
    ["initialize", undefined],
    ["notifications/initialized", "route=1"],
    ["tools/call", "route=1"],
    ["initialize", undefined],
    ["notifications/initialized", "route=2"],
    ["tools/call", "route=2"],
    ["DELETE", "route=2"],
  ]);
});

it("answers a ping that the server sends before its result", async () => {
  let sendTools;
  const { connection } = await connectToScript({
    "tools/list"(response, { id }) {
      startEventStream(response).write(formatEvent({ id, method: "ping" }));
      sendTools = () => response.end(formatEvent({ id, result: { tools: [{ name: "delayed" }] } }));
    },
    POST(response, { result }) {
      response.writeHead(202).end();
      if (result) sendTools();
    },
  });
  expect(await connection.listTools()).toEqual([{ name: "delayed" }]);
});

it("passes the exact request to options.headers", async () => {
  const holder = createScriptedHolder(testNetwork);
  await connectMcp(createClient(), holder.url, {
    headers: async ({ method, body }) => ({ Proof: `${method} ${body.length}` }),
  });
  for (const { headers } of holder.receivedRequests) expect(headers.proof).toBe(`POST ${headers["content-length"]}`);
  expect(holder.receivedRequests).toHaveLength(2);
});
