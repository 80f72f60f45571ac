import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/sdk/validation/ajv";
import * as z from "zod";
import { REGISTRY_POINTER } from "../../schemas/rules/protocol.ts";
import { VERSION } from "../../schemas/rules/version.ts";
import { addIntent, type Intent, type Intents } from "./intents.ts";
import { listOffers } from "./offers.ts";
import type { HolderProfile } from "./profile.ts";

// Shared, because the SDK otherwise creates an Ajv instance for each session.
const jsonSchemaValidator = new AjvJsonSchemaValidator();

const statement = z.string().min(1).max(2000).describe("The wish in the person's words, without contact data");
const intentCode = z.string().describe("The code that intent_publish_intent returned");
const wishFields = {
  statement,
  buyBy: z.iso.date().optional().describe("YYYY-MM-DD"),
  niceToHave: z.string().max(2000).optional(),
};
const hiddenLimit = z.number().positive().optional().describe("The maximum price; never shown to sellers");
const limitFields = { EUR: { hiddenLimitEur: hiddenLimit }, CZK: { hiddenLimitCzk: hiddenLimit } };

/** Creates the MCP server with one holder's `consent-link` tools, for one session. */
export function createHolderServer(profile: HolderProfile, intents: Intents): McpServer {
  const server = new McpServer(
    { name: profile.host, version: VERSION },
    { instructions: REGISTRY_POINTER, jsonSchemaValidator },
  );
  const createIntentResult = (code: string, getExtraFields: (intent: Intent) => object = () => ({})) => {
    const intent = intents.get(code);
    return createToolResult(
      intent ? { found: true, ...getExtraFields(intent), status: intent.status } : { found: false },
    );
  };

  server.registerTool(
    "intent_publish_intent",
    {
      description: "Publishes a wish. It becomes active once the person has opened consentUrl and agreed.",
      inputSchema: { ...wishFields, ...limitFields[profile.currency], ...profile.fields },
    },
    (wish: { statement: string }) => {
      const { intentCode, consentPath } = addIntent(intents, wish);
      return createToolResult({ intentCode, consentUrl: `https://${profile.host}${consentPath}` });
    },
  );
  server.registerTool(
    "intent_get_intent",
    { description: "Returns the status of an intent.", inputSchema: { intentCode } },
    ({ intentCode }) => createIntentResult(intentCode),
  );
  server.registerTool(
    "intent_list_matches",
    {
      description: "Lists the offers that match an intent.",
      inputSchema: { intentCode, since: z.string().optional() },
    },
    ({ intentCode, since }) =>
      createIntentResult(intentCode, (intent) => ({ matches: listMatches(profile, intent, since), more: false })),
  );
  server.registerTool(
    "intent_withdraw_intent",
    { description: "Withdraws an intent.", inputSchema: { intentCode } },
    ({ intentCode }) =>
      createIntentResult(intentCode, (intent) => {
        intent.status = "withdrawn";
        return {};
      }),
  );
  server.registerTool(
    "intent_search_offers",
    {
      description: "Searches current offers. Stores nothing.",
      inputSchema: { statement, limit: z.int().min(1).max(50).optional() },
    },
    ({ limit }) => createToolResult({ offers: listOffers(profile).slice(0, limit) }),
  );
  return server;
}

function listMatches(profile: HolderProfile, { status, consentedAt = "" }: Intent, since?: string): object[] {
  if (status !== "active" || Date.parse(since ?? "") >= Date.parse(consentedAt)) return [];
  return listOffers(profile).map((offer) => ({ ...offer, matchedAt: consentedAt }));
}

function createToolResult(structuredContent: Record<string, unknown>): CallToolResult {
  return { structuredContent, content: [{ type: "text", text: JSON.stringify(structuredContent) }] };
}
