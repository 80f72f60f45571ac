import { setTracingDisabled, Usage } from "@openai/agents";
import { MockLanguageModelV3 } from "ai/test";
import { createTools } from "isto-discovery/tools";
import { expect, it } from "vitest";
import * as openaiAgentsHost from "../../../examples/openai-agents.mjs";
import * as vercelAiHost from "../../../examples/vercel-ai.mjs";
import { startProxyFixture, WISH_ARGUMENTS } from "../../support/resolver/proxy/proxy-fixture.ts";

const TOOL_NAME = "intent_publish_intent";

// Each mock model publishes the wish, then repeats the tool's result as its answer.

function createVercelModel(modelInputs) {
  const usage = { inputTokens: {}, outputTokens: {} };
  return new MockLanguageModelV3({
    async doGenerate({ prompt, tools }) {
      modelInputs.push({ prompt, tools });
      const { role, content } = prompt.at(-1);
      const part =
        role === "tool"
          ? { type: "text", text: JSON.stringify(content[0].output.value) }
          : { type: "tool-call", toolCallId: "1", toolName: TOOL_NAME, input: JSON.stringify(WISH_ARGUMENTS) };
      return {
        content: [part],
        finishReason: { unified: role === "tool" ? "stop" : "tool-calls" },
        usage,
        warnings: [],
      };
    },
  });
}

function createOpenaiModel(modelInputs) {
  setTracingDisabled(true);
  return {
    async getResponse({ systemInstructions, input, tools }) {
      modelInputs.push({ systemInstructions, input, tools });
      const { type, output } = input.at(-1);
      const item =
        type === "function_call_result"
          ? {
              type: "message",
              role: "assistant",
              status: "completed",
              content: [{ type: "output_text", text: output.text }],
            }
          : { type: "function_call", callId: "1", name: TOOL_NAME, arguments: JSON.stringify(WISH_ARGUMENTS) };
      return { output: [item], usage: new Usage() };
    },
  };
}

it.each([
  ["Vercel AI SDK", vercelAiHost, createVercelModel],
  ["OpenAI Agents SDK", openaiAgentsHost, createOpenaiModel],
])("the %s example publishes to the holder that the person selects", async (_name, { runAgent }, createModel) => {
  const { openResolver, alfaHolder, betaHolder } = await startProxyFixture();
  const resolver = openResolver();
  const modelInputs = [];
  const text = await runAgent({
    model: createModel(modelInputs),
    tools: createTools(resolver),
    person: "ana",
    message: "Find me a car.",
    askPerson: async () => ({ url: betaHolder.url }),
  });
  const [intentCode] = betaHolder.intents.keys();
  expect(JSON.parse(text)).toMatchObject({ outcome: "published", intentCode });
  expect(await resolver.listIntents({ person: "ana" })).toMatchObject([{ intentCode }]);
  expect(modelInputs[0].tools).toHaveLength(7);
  expect(JSON.stringify(modelInputs)).not.toContain(alfaHolder.host);
});
