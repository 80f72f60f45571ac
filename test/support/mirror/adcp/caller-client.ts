import { randomUUID } from "node:crypto";
import { assertMatchesOfficialSchema } from "./official-schemas.ts";

export function postToolCall(url, token, name, args, headers = {}) {
  const credentials = token && { authorization: `Bearer ${token}` };
  return fetch(`${url}/adcp/mcp`, {
    method: "POST",
    headers: {
      "content-type": "application/json",
      accept: "application/json, text/event-stream",
      ...credentials,
      ...headers,
    },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args } }),
  });
}

/** An AdCP client that validates every reply against AdCP's schema. */
export function createCallerClient(url, token = undefined) {
  async function callTask(name, args = {}) {
    const { result } = await (await postToolCall(url, token, name, args)).json();
    await assertMatchesOfficialSchema(`protocol/${name.replaceAll("_", "-")}-response.json`, result.structuredContent);
    return result.structuredContent;
  }
  const getPrincipal = async () => (await callTask("get_principal")).result;
  return {
    token,
    callTask,
    getPrincipal,
    sync: async (configuration, fields = {}) =>
      (await callTask("sync_principal", { idempotency_key: randomUUID(), configuration, ...fields })).result,
    getFirstDestination: async () => (await getPrincipal()).configuration.reporting_destinations[0],
    getDeliveryStatus: async () => (await callTask("get_principal")).ext.isto.delivery,
  };
}

let callerCount = 0;

export async function addCaller(registry, name = `caller-${++callerCount}`) {
  const { body } = await registry.callAdmin("add-caller", [name]);
  return { name, ...createCallerClient(registry.url, body.token) };
}

/** `CODE field` for a failed result, otherwise its kind. */
export const getOutcome = ({ kind, errors }) =>
  errors ? [errors[0].code, errors[0].field].filter(Boolean).join(" ") : kind;
