// A host for the OpenAI Agents SDK: node openai-agents.mjs MODEL "Find me a used estate car in Žilina"
import { Agent, Runner, tool } from "@openai/agents";
import { createResolver, terminalChooser } from "isto-discovery";
import { createTools } from "isto-discovery/tools";

/** `askPerson(prompt, { signal })` shows a prompt in your interface and resolves to the person's answer. */
export async function runAgent({ model, tools, person, message, askPerson, signal = new AbortController().signal }) {
  async function callTool(name, args) {
    const { result, prompt } = await tools.callTool(name, args, { person, signal });
    if (result) return result;
    // The prompt goes to the person. The model must not see or answer it.
    const answer = await askPerson(prompt, { signal });
    return (await tools.answerPrompt(prompt, answer, { person, signal })).result;
  }

  const agent = new Agent({
    name: "Shopping assistant",
    model,
    instructions: tools.instructions,
    tools: tools.definitions.map(({ name, description, inputSchema }) =>
      // Strict mode does not allow optional arguments.
      tool({ name, description, parameters: inputSchema, strict: false, execute: (args) => callTool(name, args) }),
    ),
  });
  // A trace would copy the wish and its consent link to the tracing service.
  const { finalOutput } = await new Runner({ tracingDisabled: true }).run(agent, message, { signal });
  return finalOutput;
}

if (process.argv[1] === import.meta.filename) {
  const [model, message] = process.argv.slice(2);
  const registries = process.env.ISTO_REGISTRY?.split(",");
  const resolver = createResolver({ registries, proxy: "environment", home: "isto-home" });
  const tools = createTools(resolver);
  console.log(await runAgent({ model, tools, person: "me", message, askPerson: terminalChooser }));
  await tools.close();
  await resolver.close();
}
