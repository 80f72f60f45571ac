import { PassThrough } from "node:stream";
import { expect, it } from "vitest";
import { serveStreams } from "../../../../resolver/proxy/stdio/serve-streams.ts";

function startEchoServer() {
  const [input, output] = [new PassThrough(), new PassThrough()];
  const responses = [];
  output.on("data", (line) => responses.push(JSON.parse(line)));
  serveStreams({ definitions: [], handleCall: async ({ args }) => args }, input, output);
  return { input, responses };
}

const formatRequest = (method, params) => `${JSON.stringify({ jsonrpc: "2.0", id: 0, method, params })}\r\n`;

it("reads a message that arrives byte by byte, and skips lines that are not JSON objects", async () => {
  const { input, responses } = startEchoServer();
  const args = { statement: "Žilina\u2028€" };
  const text = `not JSON\n\nnull\n${formatRequest("tools/call", { name: "echo", arguments: args })}`;
  for (const byte of Buffer.from(text)) input.write(Buffer.of(byte));
  await expect.poll(() => responses).toEqual([{ jsonrpc: "2.0", id: 0, result: args }]);
});

it.each([
  ["initialize", { protocolVersion: "2024-11-05" }, { result: { protocolVersion: "2024-11-05" } }],
  ["initialize", { protocolVersion: "2099-01-01" }, { result: { protocolVersion: "2025-11-25" } }],
  ["ping", undefined, { result: {} }],
  ["resources/list", {}, { error: { code: -32601 } }],
  ["tools/call", { name: "echo", arguments: "text" }, { error: { code: -32602 } }],
])("answers %s with the params %j", async (method, params, expectedResponse) => {
  const { input, responses } = startEchoServer();
  input.write(formatRequest(method, params));
  await expect.poll(() => responses).toMatchObject([expectedResponse]);
});
