import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";
import { Client as ClientV2, StreamableHTTPClientTransport as HttpTransportV2 } from "@modelcontextprotocol/client";
import { StdioClientTransport as StdioTransportV2 } from "@modelcontextprotocol/client/stdio";
import { Client as ClientV1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as StdioTransportV1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as HttpTransportV1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { onTestFinished } from "vitest";
import { proxyUi } from "../../../../cli/proxy/proxy-ui.ts";
import { createCallHandler } from "../../../../resolver/proxy/call-handler.ts";
import { serveStreams } from "../../../../resolver/proxy/stdio/serve-streams.ts";
import { addChatView } from "../../../../resolver/proxy/view/add-chat-view.ts";
import { createMemoryStore } from "../../../../resolver/storage/store.ts";
import { cliPath } from "../../cli.ts";
import { WISH_ARGUMENTS } from "./proxy-fixture.ts";

const CLIENT_INFO = { name: "test", version: "1" };
const VIEW_CAPABILITIES = {
  extensions: { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } },
};

const sdkV1 = {
  StdioTransport: StdioTransportV1,
  HttpTransport: HttpTransportV1,
  createClient(capabilities, onForm) {
    const client = new ClientV1(CLIENT_INFO, { capabilities });
    if (onForm) client.setRequestHandler(ElicitRequestSchema, ({ params }, { signal }) => onForm(params, signal));
    return { client, callTool: (params, options) => client.callTool(params, undefined, options) };
  },
};

const configureSdkV2 = (clientOptions) => ({
  StdioTransport: StdioTransportV2,
  HttpTransport: HttpTransportV2,
  createClient(capabilities, onForm) {
    const client = new ClientV2(CLIENT_INFO, { capabilities, ...clientOptions });
    if (onForm)
      client.setRequestHandler("elicitation/create", ({ params }, { mcpReq }) => onForm(params, mcpReq.signal));
    return { client, callTool: (params, options) => client.callTool(params, options) };
  },
});

/** The official clients, by the MCP revision that each negotiates. */
const SDKS = {
  "2025-06-18": configureSdkV2({ supportedProtocolVersions: ["2025-06-18"] }),
  "2025-11-25": sdkV1,
  "2026-07-28": configureSdkV2({ versionNegotiation: { mode: { pin: "2026-07-28" } } }),
};

export const REVISIONS = Object.keys(SDKS);

/** Without `answerForm`, the client declares no elicitation. */
async function connectAgentApp(createTransport, { revision = "2025-11-25", answerForm = undefined, hasView = false }) {
  const forms = [];
  const onForm = (form, signal) => {
    forms.push(form);
    return answerForm(form, signal);
  };
  const capabilities = { ...(answerForm && { elicitation: {} }), ...(hasView && VIEW_CAPABILITIES) };
  const { client, callTool } = SDKS[revision].createClient(capabilities, answerForm && onForm);
  const transport = createTransport(SDKS[revision]);
  onTestFinished(() => client.close());
  await client.connect(transport);
  // After listing the tools, a client validates each result against its output schema.
  await client.listTools();

  async function call(name, args = {}, options = undefined) {
    const { structuredContent, content, isError = false } = await callTool({ name, arguments: args }, options);
    return { ...structuredContent, isError, text: content[0].text };
  }
  const publish = (args = {}, options = undefined) =>
    call("intent_publish_intent", { ...WISH_ARGUMENTS, ...args }, options);
  return { client, transport, forms, call, publish };
}

/** Spawns the built proxy. */
export async function connectOverStdio(fixture, { args = [cliPath, "proxy"], ...options } = {}) {
  const env = { ...fixture.env, NODE_EXTRA_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS };
  const stderrChunks = [];
  const app = await connectAgentApp(({ StdioTransport }) => {
    const transport = new StdioTransport({ command: process.execPath, args, env, stderr: "pipe" });
    transport.stderr.on("data", (chunk) => stderrChunks.push(chunk));
    return transport;
  }, options);
  return { ...app, getStderr: () => stderrChunks.join("") };
}

export function connectOverHttp(url, { headers = {}, authProvider = undefined, ...options } = {}) {
  const transportOptions = { requestInit: { headers }, authProvider };
  return connectAgentApp(({ HttpTransport }) => new HttpTransport(new URL(url), transportOptions), options);
}

/** Serves the stdio protocol in this process. The remaining options are those of `createCallHandler` and `addChatView`. */
export function connectInProcess(
  tools,
  { revision = undefined, answerForm = undefined, hasView = false, ...dependencies } = {},
) {
  const view = { chatView: proxyUi.chatView, resolver: tools.resolver, store: createMemoryStore() };
  const handler = addChatView(createCallHandler({ tools, ...dependencies }), { tools, ...view, ...dependencies });
  onTestFinished(() => handler.close());
  const [input, output] = [new PassThrough(), new PassThrough()];
  serveStreams(handler, input, output);
  const transport = {
    start: async () => void createInterface(output).on("line", (line) => transport.onmessage(JSON.parse(line))),
    send: async (message) => void input.write(`${JSON.stringify(message)}\n`),
    close: async () => transport.onclose?.(),
  };
  return connectAgentApp(() => transport, { revision, answerForm, hasView });
}

/** As `{ const, title }` in every revision. */
export function getFormOptions({ requestedSchema }) {
  const { oneOf, enum: values, enumNames } = requestedSchema.properties.holder;
  return oneOf ?? values.map((value, index) => ({ const: value, title: enumNames[index] }));
}

/** An `answerForm` that selects the option whose label contains `text`. */
export function selectOption(text, checkboxes = {}) {
  return (form) => ({
    action: "accept",
    content: { holder: getFormOptions(form).find(({ title }) => title.includes(text)).const, ...checkboxes },
  });
}

/** An `answerForm` that uses each of `answerers` once. */
export function answerInOrder(...answerers) {
  return (form, signal) => answerers.shift()(form, signal);
}
