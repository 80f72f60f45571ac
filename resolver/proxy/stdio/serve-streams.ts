import type { Readable, Writable } from "node:stream";
import { isObject } from "../../../schemas/rules/shape.ts";
import { tryParseJson } from "../../../util/try-parse-json.ts";
import { isStatelessRequest, type JsonRpcMessage } from "../mcp/protocol.ts";
import { createSessionDispatcher, negotiateFeatures, type Session } from "../mcp/session-dispatcher.ts";
import type { ToolService } from "../types.ts";

/** MCP's stdio transport: one JSON-RPC message per line. A line that is no JSON object is ignored. */
export function serveStreams(service: ToolService, input: Readable, output: Writable): void {
  const send = (message: JsonRpcMessage): void => void output.write(`${JSON.stringify(message)}\n`);
  const dispatcher = createSessionDispatcher(service);
  const session: Session = { key: "stdio", scope: {}, features: negotiateFeatures(undefined), send };
  let statelessBridge: Promise<(message: JsonRpcMessage) => void> | undefined;

  async function handleMessage(message: JsonRpcMessage): Promise<void> {
    // A cancellation does not always state its revision, so both servers receive it.
    const isCancellation = message.method === "notifications/cancelled";
    if (isStatelessRequest(message) || (statelessBridge && isCancellation)) {
      statelessBridge ??= import("./stateless-bridge.ts").then(({ createStatelessBridge }) =>
        createStatelessBridge(service, send),
      );
      (await statelessBridge)(message);
      if (!isCancellation) return;
    }
    if (message.method === "initialize") session.features = negotiateFeatures(message.params);
    const response = await dispatcher.dispatch(message, session);
    if (response) send(response);
  }

  // node:readline also splits at U+2028 and U+2029, which a JSON string may contain.
  let partialLine = "";
  input.setEncoding("utf8").on("data", (chunk: string) => {
    const lines = chunk.split("\n");
    lines[0] = partialLine + lines[0];
    partialLine = lines.pop() ?? "";
    for (const message of lines.map(tryParseJson).filter(isObject)) void handleMessage(message);
  });
}
