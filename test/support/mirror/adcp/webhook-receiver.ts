import { text } from "node:stream/consumers";
import { assertMatchesOfficialSchema } from "./official-schemas.ts";
import { verifyWebhook } from "./signing.ts";

const SCHEMA_BY_EVENT_TYPE = {
  "capabilities.changed": "core/capabilities-changed-webhook.json",
  "principal.changed": "core/principal-changed-webhook.json",
};

let receiverCount = 0;

/** A webhook endpoint. It records only requests that match AdCP's schemas and are signed by a key in `receiver.jwks`. */
export async function addReceiver(testNetwork, registry) {
  const host = `receiver-${++receiverCount}.example`;
  const receiver = {
    host,
    jwks: await (await registry.get("/.well-known/jwks.json")).json(),
    challenges: [],
    webhooks: [],
    webhookHeaders: [],
    onChallenge: ({ challenge }, response) => response.end(JSON.stringify({ challenge })),
    onWebhook: respondWithStatus(204),
    buildSubscriber: (fields = {}) => ({
      subscriber_id: "main",
      url: `https://${host}:8443/hook`,
      event_types: ["capabilities.changed"],
      active: true,
      ...fields,
    }),
  };
  testNetwork.addSite(host, async (request, response) => {
    const { headers } = request;
    const body = await text(request);
    const url = `https://${headers.host}${request.url}`;
    await verifyWebhook({ url, headers, body }, receiver.jwks, (registry.clock ?? Date).now());
    const message = JSON.parse(body);
    if (message.type === "webhook.challenge") {
      // AdCP's schema for the challenge predates principal.changed.
      await assertMatchesOfficialSchema("core/agent-webhook-challenge.json", {
        ...message,
        event_types: ["capabilities.changed"],
      });
      receiver.challenges.push(message);
      return receiver.onChallenge(message, response);
    }
    await assertMatchesOfficialSchema(SCHEMA_BY_EVENT_TYPE[message.notification_type], message);
    receiver.webhooks.push(message);
    receiver.webhookHeaders.push(headers);
    return receiver.onWebhook(message, response);
  });
  return receiver;
}

export function respondWithStatus(status, headers = {}) {
  return (_webhook, response) => response.writeHead(status, headers).end();
}

export const getReceivedVersions = (receiver) => receiver.webhooks.map((webhook) => webhook.capabilities_version);
