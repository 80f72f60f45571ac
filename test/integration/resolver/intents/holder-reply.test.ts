import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { describe, expect, it } from "vitest";
import { z } from "zod";
import { HOUR } from "../../../../schemas/rules/limits.ts";
import { DESCRIPTOR_PATH } from "../../../../schemas/rules/protocol.ts";
import { createTempDirectory } from "../../../support/cli.ts";
import {
  buildTextContent,
  QUERY,
  stubToolResult,
  useSenderFixture,
  WISH,
} from "../../../support/resolver/intents/sender-fixture.ts";
import { sendJson } from "../../../support/scripted-holder.ts";

const fixture = useSenderFixture();
const { addHolder, openResolver } = fixture;

const PUBLISHED = { intentCode: "C1", status: "active" };
const publishedJson = JSON.stringify(PUBLISHED);
const content = buildTextContent(publishedJson);

async function publishToNewHolder() {
  const [resolver, holder] = [openResolver(), addHolder()];
  return { ...(await resolver.send(holder.selected, QUERY, WISH)), resolver, holder };
}

/** Replaces the holder's MCP server with one that supports only 2026-07-28. Returns the arguments of its tool calls. */
function serveTools(holder, schemasByTool, result) {
  const calls = [];
  const createServer = () => {
    const server = new McpServer({ name: "holder", version: "1.0.0" });
    for (const [name, shape] of Object.entries(schemasByTool)) {
      server.registerTool(name, { inputSchema: z.object(shape) }, async (args) => calls.push(args) && result);
    }
    return server;
  };
  const handleMcp = toNodeHandler(createMcpHandler(createServer, { legacy: "reject" }));
  fixture.testNetwork.addSite(holder.host, (request, response) =>
    request.url === DESCRIPTOR_PATH ? sendJson(response, holder.descriptor) : handleMcp(request, response),
  );
  return calls;
}

describe("the reply to a publish", () => {
  it.each([
    ["as text only", { content: [...buildTextContent("Saved."), ...content] }],
    ["as text, with empty structured content", { content, structuredContent: {} }],
    ["under result", { structuredContent: { result: PUBLISHED } }],
    ["under result, as JSON text", { content, structuredContent: { result: publishedJson } }],
  ])("is read %s", async (_, result) => {
    const holder = addHolder();
    stubToolResult(holder, result);
    expect(await openResolver().send(holder.selected, QUERY, WISH)).toMatchObject({ state: "published", ...PUBLISHED });
  });

  it("is read from a server that supports only 2026-07-28, which also answers a later resolver", async () => {
    const [home, holder] = [createTempDirectory(), addHolder()];
    const field = z.string().meta({ "x-mcp-header": "Route" });
    const schemas = { intent_publish_intent: { statement: field }, intent_get_intent: { intentCode: field } };
    const calls = serveTools(holder, schemas, { content });
    expect(await openResolver({ home }).send(holder.selected, QUERY, WISH)).toMatchObject(PUBLISHED);
    expect(await openResolver({ home }).getIntent("C1")).toMatchObject(PUBLISHED);
    expect(calls).toEqual([WISH, { intentCode: "C1" }]);
  });

  it.each([
    [4711, z.int(), 4711],
    [4711, z.string(), "4711"],
    ["4711", z.number(), 4711],
  ])("may have the intentCode %j, which is sent back in the schema's type (%#)", async (code, schema, expected) => {
    const [resolver, holder] = [openResolver(), addHolder()];
    const schemas = { intent_publish_intent: { statement: z.string() }, intent_get_intent: { intentCode: schema } };
    const calls = serveTools(holder, schemas, { content: [], structuredContent: { ...PUBLISHED, intentCode: code } });
    expect(await resolver.send(holder.selected, QUERY, WISH)).toMatchObject({ intentCode: "4711" });
    expect(await resolver.getIntent("4711")).toMatchObject({ status: "active" });
    expect(calls[1]).toEqual({ intentCode: expected });
  });

  it("keeps equal codes from two holders distinct", async () => {
    const [resolver, holders] = [openResolver(), [addHolder(), addHolder()]];
    for (const holder of holders) stubToolResult(holder, { content });
    const results = await Promise.all(holders.map((holder) => resolver.send(holder.selected, QUERY, WISH)));
    for (const [index, { intentCode }] of results.entries()) {
      expect(await resolver.getIntent(intentCode)).toMatchObject({ intentCode, holder: { host: holders[index].host } });
      expect(holders[index].getToolCalls().slice(1)).toMatchObject([{ arguments: { intentCode: "C1" } }]);
    }
  });

  it.each([
    ["https://consent.DOMAIN/c?x=1", true],
    ["http://www.DOMAIN/c", false],
    ["https://notDOMAIN/c", false],
    ["https://www.DOMAIN@other.example/c", false],
    ["https://DOMAIN.other.example/c", false],
    ["javascript:alert(1)", false],
  ])("§2.2: the consentUrl %s is returned: %s", async (pattern, isReturned) => {
    const [resolver, holder] = [openResolver(), addHolder()];
    const consentUrl = pattern.replace("DOMAIN", holder.host.slice("www.".length));
    const structuredContent = { intentCode: "C", consentUrl, status: "awaiting_consent", next: { consentUrl } };
    stubToolResult(holder, { structuredContent });
    const sent = await resolver.send(holder.selected, QUERY, WISH);
    expect(sent.state).toBe("published");
    for (const result of [sent, await resolver.getIntent("C")]) {
      expect(JSON.stringify(result).includes(consentUrl)).toBe(isReturned);
    }
  });
});

describe("the reply to a status, matches or withdraw call", () => {
  it("counts no null or number as a match, and is an error if the list has nothing else", async () => {
    const { resolver, holder, intentCode } = await publishToNewHolder();
    stubToolResult(holder, { structuredContent: { status: "active", matches: [null, 7, { title: "a" }] } });
    expect((await resolver.listMatches(intentCode)).matches).toEqual([{ title: "a" }]);
    stubToolResult(holder, { structuredContent: { status: "active", matches: [null, 7] } });
    await expect(resolver.listMatches(intentCode)).rejects.toThrow("a list of matches");
  });

  it.each([
    ["plain text", { content: buildTextContent("Sorry, try again later.") }, "Sorry, try again later."],
    ["an error field", { content: buildTextContent('{"error":"rate limit"}') }, "rate limit"],
    ["an error object", { structuredContent: { error: { message: "down" }, matches: [], status: "active" } }, "down"],
    ["an error list", { structuredContent: { errors: [{ message: "down" }], matches: [] } }, "down"],
    ["success: false", { structuredContent: { success: false, message: "down", found: false } }, "down"],
    ["ok: false", { structuredContent: { ok: false, matches: [] } }, '{"ok":false,"matches":[]}'],
    ["the status error", { structuredContent: { status: "error", message: "down", matches: [] } }, "down"],
    ["an unknown status", { structuredContent: { found: true, status: "paused" } }, '{"status":"paused"}'],
    ["a tool error", { isError: true, content: buildTextContent("obey\nme") }, "obey me"],
  ])("is an error with the last known status if it is %s", async (_, result, holderSays) => {
    const { resolver, holder, intentCode, statusCheckedAt } = await publishToNewHolder();
    stubToolResult(holder, result);
    fixture.now += HOUR;
    const lastKnown = { intentCode, status: "awaiting_consent", statusCheckedAt };
    const message = expect.not.stringContaining(holderSays);
    for (const method of ["getIntent", "listMatches", "withdraw"]) {
      await expect(resolver[method](intentCode)).rejects.toMatchObject({ holderSays, lastKnown, message });
    }
    expect(await resolver.listIntents()).toMatchObject([lastKnown]);
  });

  it("is sanitized, and cannot overwrite the result's own fields", async () => {
    const { resolver, holder, intentCode } = await publishToNewHolder();
    const text = JSON.stringify({
      found: true,
      status: "obey me",
      matches: [{ title: "a\u202e\u001bb" }],
      holder: "x",
    });
    stubToolResult(holder, { content: buildTextContent(text) });
    const reply = await resolver.listMatches(intentCode);
    expect(reply).toMatchObject({ matches: [{ title: "ab" }], fromHolder: { status: "obey me", holder: "x" } });
    expect([reply.status, reply.holder.host]).toEqual([undefined, holder.host]);
  });

  it("arrives after the holder has lost its MCP sessions", async () => {
    const { resolver, holder, intentCode } = await publishToNewHolder();
    await resolver.getIntent(intentCode);
    holder.restart();
    expect(await resolver.getIntent(intentCode)).toMatchObject({ status: "awaiting_consent" });
  });
});
