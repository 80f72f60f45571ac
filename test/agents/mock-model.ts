import { json } from "node:stream/consumers";

const TOOL_SUFFIX = "intent_publish_intent";
export const FINAL_TEXT = "The mock model has finished.";

/**
 * A request listener that implements the streaming APIs of the four apps' models. It calls the publish tool with
 * `toolArguments`, and answers the tool's result with `FINAL_TEXT`. `toolResults` collects those results as text.
 */
export function createMockModel(toolArguments) {
  const toolResults = [];
  let toolCallCount = 0;

  async function listener(request, response) {
    const api = APIS.find(({ path }) => path.test(request.url));
    if (!api) return response.writeHead(404).end();
    const body = await json(request);
    const toolResult = api.findToolResult(body);
    if (toolResult) toolResults.push(JSON.stringify(toolResult));
    const tool = toolResult ? undefined : api.listTools(body).find(({ name }) => name?.endsWith(TOOL_SUFFIX));
    if (tool) toolCallCount++;
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const event of api.buildEvents(tool, toolArguments)) {
      response.write(`${event.type ? `event: ${event.type}\n` : ""}data: ${JSON.stringify(event)}\n\n`);
    }
    response.end();
  }

  return { listener, toolResults, getToolCallCount: () => toolCallCount };
}

const anthropicMessages = {
  path: /\/v1\/messages(\?|$)/,
  listTools: ({ tools = [] }) => tools,
  findToolResult: ({ messages }) =>
    messages.flatMap(({ content }) => content).find(({ type }) => type === "tool_result"),
  buildEvents(tool, toolArguments) {
    const usage = { input_tokens: 1, output_tokens: 1 };
    const [block, delta] = tool
      ? [
          { type: "tool_use", id: "toolu_1", name: tool.name, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(toolArguments) },
        ]
      : [
          { type: "text", text: "" },
          { type: "text_delta", text: FINAL_TEXT },
        ];
    const message = { id: crypto.randomUUID(), type: "message", role: "assistant", model: "mock", content: [], usage };
    return [
      { type: "message_start", message },
      { type: "content_block_start", index: 0, content_block: block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      { type: "message_delta", delta: { stop_reason: tool ? "tool_use" : "end_turn" }, usage },
      { type: "message_stop" },
    ];
  },
};

const geminiGenerateContent = {
  path: /:streamGenerateContent/,
  listTools: ({ tools = [] }) => tools.flatMap(({ functionDeclarations = [] }) => functionDeclarations),
  findToolResult: ({ contents }) => contents.flatMap(({ parts }) => parts).find((part) => part.functionResponse),
  buildEvents(tool, toolArguments) {
    const part = tool ? { functionCall: { name: tool.name, args: toolArguments } } : { text: FINAL_TEXT };
    return [{ candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }] }];
  },
};

const openAiResponses = {
  path: /\/v1\/responses$/,
  // Codex groups an MCP server's tools in a namespace.
  listTools: ({ tools = [] }) =>
    tools.flatMap((tool) => tool.tools?.map(({ name }) => ({ name, namespace: tool.name })) ?? tool),
  findToolResult: ({ input }) => input.find(({ type }) => type === "function_call_output"),
  buildEvents(tool, toolArguments) {
    const call = { type: "function_call", call_id: "call_1", arguments: JSON.stringify(toolArguments) };
    const item = tool
      ? { ...call, name: tool.name, namespace: tool.namespace }
      : { type: "message", role: "assistant", content: [{ type: "output_text", text: FINAL_TEXT }] };
    const response = { id: crypto.randomUUID() };
    return [
      { type: "response.created", response },
      { type: "response.output_item.done", item },
      { type: "response.completed", response },
    ];
  },
};

const openAiChatCompletions = {
  path: /\/v1\/chat\/completions$/,
  listTools: ({ tools = [] }) => tools.map((tool) => tool.function),
  findToolResult: ({ messages }) => messages.find(({ role }) => role === "tool"),
  buildEvents(tool, toolArguments) {
    const call = { name: tool?.name, arguments: JSON.stringify(toolArguments) };
    const delta = tool
      ? { role: "assistant", tool_calls: [{ index: 0, id: "call_1", type: "function", function: call }] }
      : { role: "assistant", content: FINAL_TEXT };
    return [{ choices: [{ index: 0, delta, finish_reason: tool ? "tool_calls" : "stop" }] }];
  },
};

const APIS = [anthropicMessages, geminiGenerateContent, openAiResponses, openAiChatCompletions];
