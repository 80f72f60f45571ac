import { CompactSign } from "jose";
import { afterAll, expect, it } from "vitest";
import { REVOCATION_LIST_PATH } from "../../../../../mirror/adcp/protocol.ts";
import { MINUTE, SECOND } from "../../../../../schemas/rules/limits.ts";
import { startAuthenticator } from "../../../../support/mirror/adcp/authenticator-fixture.ts";
import { serveAgent } from "../../../../support/mirror/adcp/mock-agents.ts";
import { generateKey } from "../../../../support/mirror/adcp/signing.ts";
import { startTestNetwork } from "../../../../support/test-network.ts";

const testNetwork = await startTestNetwork();
afterAll(testNetwork.close);

/** An admitted agent whose revocation list is served by `publishList`, and by default signed with `listKey`. */
async function startWithAgent() {
  const instance = await startAuthenticator(testNetwork);
  const agent = serveAgent(testNetwork, "buyer.example");
  const listKey = generateKey("list-key");
  agent.jwks.keys.push(listKey.jwk);

  async function publishList(
    fields = {},
    { key = listKey, typ = "adcp-gov-revocation+jws", format = "flattened" } = {},
  ) {
    const now = instance.clock.now();
    const list = {
      issuer: "https://buyer.example",
      updated: new Date(now).toISOString(),
      next_update: new Date(now + MINUTE).toISOString(),
      revoked_kids: [],
      ...fields,
    };
    const compact = await new CompactSign(Buffer.from(JSON.stringify(list)))
      .setProtectedHeader({ alg: "EdDSA", kid: key.id, typ })
      .sign(key.privateKey);
    const [header, payload, signature] = compact.split(".");
    const flattened = { protected: header, payload, signature };
    const general = { payload, signatures: [{ protected: header, signature }] };
    agent.documents[REVOCATION_LIST_PATH] = { compact, flattened, general }[format];
  }

  async function refreshAfter(durationMs) {
    instance.clock.advance(durationMs);
    await instance.refreshKeys();
    return instance.getSigner(agent.key);
  }

  await publishList();
  expect(await instance.runAdmin("admit-agent", agent.url)).toMatchObject({ revocation_list: "verified" });
  return { ...instance, agent, publishList, refreshAfter };
}

it.each(["compact", "flattened", "general"])(
  "polls a %s JWS at next_update, and a revocation is permanent",
  async (format) => {
    const { agent, publishList, refreshAfter } = await startWithAgent();
    await publishList({ revoked_kids: [agent.key.id] }, { format });
    expect(await refreshAfter(45 * SECOND)).toBe(agent.url);
    expect(await refreshAfter(15 * SECOND)).toBe("key_revoked");
    await publishList();
    expect(await refreshAfter(MINUTE)).toBe("key_revoked");
  },
);

it("accepts a list signed by another agent of the same brand.json", async () => {
  const { agent, publishList, refreshAfter } = await startWithAgent();
  const governanceAgent = serveAgent(testNetwork, "governance.buyer.example");
  const key = generateKey("governance-key");
  governanceAgent.jwks.keys = [key.jwk];
  agent.brand.agents.push({ type: "governance", url: governanceAgent.url });
  await publishList({ revoked_kids: [agent.key.id] }, { key });
  expect(await refreshAfter(MINUTE)).toBe("key_revoked");
});

it.each([
  ["an invalid signature", {}, { key: generateKey("list-key") }],
  ["another typ", {}, { typ: "JWT" }],
  ["another issuer", { issuer: "https://other.example" }, {}],
  ["no next_update", { next_update: undefined }, {}],
])("ignores a list with %s, and fails closed after the grace period", async (_name, fields, options) => {
  const { agent, publishList, refreshAfter } = await startWithAgent();
  await publishList({ revoked_kids: [agent.key.id], ...fields }, options);
  expect(await refreshAfter(5 * MINUTE)).toBe(agent.url);
  expect(await refreshAfter(MINUTE)).toBe("revocation_stale");
  await publishList();
  expect(await refreshAfter(MINUTE)).toBe(agent.url);
});

it("fails closed if the list disappears, until the operator admits the agent again", async () => {
  const { agent, runAdmin, refreshAfter } = await startWithAgent();
  delete agent.documents[REVOCATION_LIST_PATH];
  expect(await refreshAfter(6 * MINUTE)).toBe("revocation_stale");
  expect(await runAdmin("admit-agent", agent.url)).toMatchObject({ revocation_list: "none" });
  expect(await refreshAfter(6 * MINUTE)).toBe(agent.url);
});
