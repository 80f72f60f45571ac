// A host for the Vercel AI SDK 6: node vercel-ai.mjs MODEL "Find me a used estate car in Žilina"
import { generateText, jsonSchema, stepCountIs, tool } from "ai";
import { createResolver, terminalChooser } from "isto-discovery";
import { createTools } from "isto-discovery/tools";

/** `askPerson(prompt, { signal })` shows a prompt in your interface and resolves to the person's answer. */
export async function runAgent({ model, tools, person, message, askPerson }) {
  async function callTool(name, args, signal = new AbortController().signal) {
    const { result, prompt } = await tools.callTool(name, args, { person, signal });
    if (result) return result;
    // The prompt goes to the person. The model must not see or answer it.
    const answer = await askPerson(prompt, { signal });
    return (await tools.answerPrompt(prompt, answer, { person, signal })).result;
  }

  const toolEntries = tools.definitions.map(({ name, description, inputSchema }) => [
    name,
    tool({
      description,
      inputSchema: jsonSchema(inputSchema),
      execute: (args, { abortSignal }) => callTool(name, args, abortSignal),
    }),
  ]);
  const { text } = await generateText({
    model,
    system: tools.instructions,
    tools: Object.fromEntries(toolEntries),
    stopWhen: stepCountIs(10),
    prompt: message,
  });
  return text;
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
