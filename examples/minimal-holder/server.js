// A minimal consent-link holder that passes `isto check --url http://localhost:3000/mcp --strict --exercise`.
// It stores intents in memory and has no offers. See docs/getting-listed.md.
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { toNodeHandler } from "@modelcontextprotocol/node";
import { createMcpHandler, McpServer } from "@modelcontextprotocol/server";
import { z } from "zod";

const INSTRUCTIONS =
  "For countries or categories that this server does not serve, see https://istointents.org/registry.json";

// A real page shows the wish and the privacy terms, and asks for contact data. The tools never do.
const CONSENT_PAGE = `<!doctype html><html lang="en"><title>Confirm your wish</title>
<form method="post"><button>Activate my wish</button></form>`;

const intentsByCode = new Map();
// The consent token differs from the intent code, so that the code alone cannot activate a wish.
const intentsByConsentToken = new Map();

function publishIntent(wish) {
  const [intentCode, consentToken] = [randomUUID(), randomUUID()];
  const intent = { wish, status: "awaiting_consent" };
  intentsByCode.set(intentCode, intent);
  intentsByConsentToken.set(consentToken, intent);
  return { intentCode, consentUrl: `${getPublicUrl()}/consent/${consentToken}`, status: intent.status };
}

function getIntent({ intentCode }) {
  const intent = intentsByCode.get(intentCode);
  return intent ? { found: true, status: intent.status } : { found: false };
}

function listMatches({ intentCode }) {
  // Search your offers here, and only if the status is "active".
  return { ...getIntent({ intentCode }), matches: [], more: false };
}

function withdrawIntent({ intentCode }) {
  const intent = intentsByCode.get(intentCode);
  if (intent) Object.assign(intent, { wish: undefined, status: "withdrawn" });
  return getIntent({ intentCode });
}

function createMcpServer() {
  const server = new McpServer({ name: "minimal-holder", version: "1.0.0" }, { instructions: INSTRUCTIONS });
  const registerTool = (name, description, fields, handler) =>
    server.registerTool(name, { description, inputSchema: z.object(fields) }, (toolArguments) => {
      const structuredContent = handler(toolArguments);
      return { structuredContent, content: [{ type: "text", text: JSON.stringify(structuredContent) }] };
    });
  const wishFields = {
    statement: z.string().min(1).max(2000),
    buyBy: z.iso.date().optional(),
    niceToHave: z.string().max(2000).optional(),
    hiddenLimitEur: z.number().positive().optional(),
  };
  const intentCode = z.string();
  const since = z.string().optional();
  registerTool("intent_publish_intent", "Stores a wish until the person consents.", wishFields, publishIntent);
  registerTool("intent_get_intent", "Returns the status of a wish.", { intentCode }, getIntent);
  registerTool("intent_list_matches", "Lists the offers that match a wish.", { intentCode, since }, listMatches);
  registerTool("intent_withdraw_intent", "Withdraws a wish.", { intentCode }, withdrawIntent);
  return server;
}

function handleConsentRequest(request, response) {
  const intent = intentsByConsentToken.get(/^\/consent\/([\w-]+)/.exec(request.url)?.[1]);
  if (intent?.status !== "awaiting_consent") return response.writeHead(404).end("Not found.");
  // Only a POST activates the wish, because link previews send GET requests.
  if (request.method !== "POST") return response.writeHead(200, { "content-type": "text/html" }).end(CONSENT_PAGE);
  intent.status = "active";
  return response.end("Your wish is active.");
}

function getPublicUrl() {
  return process.env.PUBLIC_URL ?? `http://localhost:${httpServer.address().port}`;
}

const handleMcpRequest = toNodeHandler(createMcpHandler(createMcpServer));
const httpServer = createServer((request, response) =>
  request.url === "/mcp" ? handleMcpRequest(request, response) : handleConsentRequest(request, response),
);
httpServer.listen(process.env.PORT ?? 3000, "127.0.0.1", () => {
  console.log(`Listening on http://localhost:${httpServer.address().port}/mcp`);
});
