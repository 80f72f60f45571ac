import { afterAll, describe, expect, it } from "vitest";
import { consumeNonce, pruneNonces } from "../../../../../mirror/db/adcp/nonce-repository.ts";
import { limits, MINUTE, SECOND } from "../../../../../schemas/rules/limits.ts";
import { startAuthenticator } from "../../../../support/mirror/adcp/authenticator-fixture.ts";
import { serveAgent, serveDocuments } from "../../../../support/mirror/adcp/mock-agents.ts";
import { generateKey } from "../../../../support/mirror/adcp/signing.ts";
import { startTestNetwork } from "../../../../support/test-network.ts";

const testNetwork = await startTestNetwork();
afterAll(testNetwork.close);

async function startWithAdmittedAgent() {
  const [instance, agent] = [await startAuthenticator(testNetwork), serveAgent(testNetwork, "buyer.example")];
  await instance.runAdmin("admit-agent", agent.url);
  return { ...instance, agent };
}

/** Moves the agent's brand.json to another company's domain. */
function moveBrandDocument(agent, authorized_operators) {
  serveDocuments(testNetwork, "house.example", { "/brand.json": { house: agent.brand, authorized_operators } });
  agent.identity.brand_json_url = "https://house.example/brand.json";
}

describe("signed requests", () => {
  it("signed_agent_identity: the subject is the canonical agent URL, once the operator has admitted it", async () => {
    const [{ runAdmin, getSigner }, agent] = [
      await startAuthenticator(testNetwork),
      serveAgent(testNetwork, "buyer.example"),
    ];
    agent.brand.agents[0].url = "https://Buyer.example:443/adcp/%6Dcp";
    expect(await getSigner(agent.key)).toBe("key_unknown");
    expect(agent.requests).toEqual([]);
    expect(await runAdmin("admit-agent", " HTTPS://BUYER.example./adcp/./mcp")).toEqual({
      agent: agent.url,
      keys: ["key-1"],
      revocation_list: "none",
    });
    expect(await getSigner(agent.key)).toBe("https://buyer.example/adcp/mcp");
  });

  it("signed_agent_identity: two agents with one domain and kid are distinct principals, and cannot share a key", async () => {
    const { runAdmin, getSigner, agent } = await startWithAdmittedAgent();
    const siblingAgent = serveAgent(testNetwork, "second.buyer.example");
    siblingAgent.jwks.keys = [agent.key.jwk];
    await expect(runAdmin("admit-agent", siblingAgent.url)).rejects.toThrow(`shares a key with ${agent.url}`);
    siblingAgent.jwks.keys = [siblingAgent.key.jwk];
    await runAdmin("admit-agent", siblingAgent.url);
    expect([await getSigner(agent.key), await getSigner(siblingAgent.key)]).toEqual([agent.url, siblingAgent.url]);
  });

  it("signed_agent_identity: rejects a key that another agent has copied, until that agent is revoked", async () => {
    const { runAdmin, getSigner, agent, clock } = await startWithAdmittedAgent();
    const copyingAgent = serveAgent(testNetwork, "impostor.example");
    await runAdmin("admit-agent", copyingAgent.url);
    copyingAgent.jwks.keys = [agent.key.jwk];
    clock.advance(30 * MINUTE);
    expect(await getSigner(agent.key)).toBe("key_unknown");
    await runAdmin("revoke-caller", copyingAgent.url);
    expect(await getSigner(agent.key)).toBe(agent.url);
  });

  const operator = { domain: "buyer.example", brands: ["*"] };
  it.each([
    ["no brand_json_url", (agent) => delete agent.identity.brand_json_url, "brand_json_url"],
    ["a brand.json over HTTP", (agent) => (agent.identity.brand_json_url = "http://buyer.example/b"), "HTTPS"],
    ["another company's brand.json", (agent) => moveBrandDocument(agent, []), "authorized_operators"],
    [
      "an expired authorization",
      (agent) => moveBrandDocument(agent, [{ ...operator, valid_until: "2020-01-01T00:00:00Z" }]),
      "authorized_operators",
    ],
    [
      "a future authorization",
      (agent) => moveBrandDocument(agent, [{ ...operator, valid_from: "2999-01-01T00:00:00Z" }]),
      "authorized_operators",
    ],
    ["a redirect", (agent) => (agent.documents["/.well-known/brand.json"] = 302), "HTTP 302"],
    ["a brand.json over 256 KiB", (agent) => (agent.brand.more = "x".repeat(limits.brandJsonBytes)), "256"],
    ["only its domain listed", (agent) => (agent.brand.agents[0].url += "/other"), "and has 0"],
    ["two entries", (agent) => (agent.brand.brands = [{ agents: [{ url: agent.url }] }]), "and has 2"],
    ["keys at another origin", (agent) => (agent.brand.agents[0].jwks_uri = "https://keys.example/k"), "key_origins"],
    ["no key origin", (agent) => delete agent.identity.key_origins, "key_origins"],
    ["no key", (agent) => (agent.jwks.keys = [null]), "contains no key"],
  ])("signed_agent_identity: does not admit an agent with %s", async (_name, invalidateDiscovery, expectedMessage) => {
    const [{ runAdmin, getSigner }, agent] = [
      await startAuthenticator(testNetwork),
      serveAgent(testNetwork, "buyer.example"),
    ];
    invalidateDiscovery(agent);
    await expect(runAdmin("admit-agent", agent.url)).rejects.toThrow(expectedMessage);
    expect(await getSigner(agent.key)).toBe("key_unknown");
  });

  it("signed_agent_identity: accepts a brand.json whose authorized_operators include the agent's domain", async () => {
    const [{ runAdmin, getSigner }, agent] = [
      await startAuthenticator(testNetwork),
      serveAgent(testNetwork, "agents.buyer.example"),
    ];
    moveBrandDocument(agent, [operator]);
    await runAdmin("admit-agent", agent.url);
    expect(await getSigner(agent.key)).toBe(agent.url);
  });

  it("credential_rotation: a new key has the same principal, and all instances share one fetch per 30 s", async () => {
    const firstInstance = await startWithAdmittedAgent();
    const secondInstance = await startAuthenticator(testNetwork, { sharedWith: firstInstance });
    const { agent, clock } = firstInstance;
    const nextKey = generateKey("key-2", "P-256");
    agent.jwks.keys = [nextKey.jwk];
    expect(await firstInstance.getSigner(nextKey)).toBe("key_unknown");
    clock.advance(30 * SECOND);
    await Promise.all(
      [firstInstance, secondInstance, firstInstance, secondInstance].map(({ getSigner }) =>
        getSigner(generateKey("unknown")),
      ),
    );
    expect(agent.requests.filter((path) => path.endsWith("jwks.json"))).toHaveLength(2);
    expect([await firstInstance.getSigner(nextKey), await secondInstance.getSigner(nextKey)]).toEqual([
      agent.url,
      agent.url,
    ]);
    expect(await secondInstance.getSigner(agent.key)).toBe("key_unknown");
  });

  it.each(["Ed25519", "P-256"])(
    "credential_rotation: accepts a new %s key whose kid another agent uses",
    async (curve) => {
      const { runAdmin, getSigner, agent, clock } = await startWithAdmittedAgent();
      const otherAgent = serveAgent(testNetwork, "other.example");
      otherAgent.jwks.keys.push(generateKey("key-2").jwk);
      await runAdmin("admit-agent", otherAgent.url);
      const nextKey = generateKey("key-2", curve);
      agent.jwks.keys = [nextKey.jwk];
      clock.advance(30 * SECOND);
      expect(await getSigner(nextKey)).toBe(agent.url);
    },
  );

  it("credential_rotation: accepts a new key while another agent's fetch hangs", async () => {
    const { runAdmin, getSigner, agent, clock } = await startWithAdmittedAgent();
    const otherAgent = serveAgent(testNetwork, "other.example");
    await runAdmin("admit-agent", otherAgent.url);
    let state = "idle";
    testNetwork.addSite("other.example", (_request, response) => {
      state = "hanging";
      response.on("close", () => (state = "closed"));
    });
    const nextKey = generateKey("key-2");
    agent.jwks.keys = [nextKey.jwk];
    clock.advance(30 * SECOND);
    expect(await getSigner(nextKey)).toBe(agent.url);
    await expect.poll(() => state).toBe("hanging");
  });

  it("credential_rotation: the periodic refresh invalidates the keys of an agent that brand.json no longer lists", async () => {
    const firstInstance = await startWithAdmittedAgent();
    firstInstance.agent.brand.agents = [];
    firstInstance.clock.advance(limits.keyRefreshIntervalMs);
    await firstInstance.refreshKeys();
    expect(await firstInstance.getSigner(firstInstance.agent.key)).toBe("key_unknown");
  });

  it("uses cached keys for 20 minutes of an outage", async () => {
    const { getSigner, agent, clock } = await startWithAdmittedAgent();
    agent.documents["/.well-known/jwks.json"] = 503;
    clock.advance(10 * MINUTE);
    expect([await getSigner(generateKey("unknown")), await getSigner(agent.key)]).toEqual(["key_unknown", agent.url]);
    clock.advance(11 * MINUTE);
    expect(await getSigner(agent.key)).toBe("revocation_stale");
    agent.documents["/.well-known/jwks.json"] = agent.jwks;
    clock.advance(30 * SECOND);
    expect(await getSigner(agent.key)).toBe(agent.url);
  });

  it("rejects a key that the operator revoked, although the agent still publishes it", async () => {
    const { runAdmin, getSigner, agent } = await startWithAdmittedAgent();
    await expect(runAdmin("revoke-agent-key", agent.url, "key1")).rejects.toThrow("no key");
    await runAdmin("revoke-agent-key", agent.url, "key-1");
    await runAdmin("admit-agent", agent.url);
    expect(await getSigner(agent.key)).toBe("key_revoked");
  });

  it("rejects a signature for another URL regardless of Host, and does not fall back to a valid token", async () => {
    const { runAdmin, sendRequest, buildSignedHeaders, agent } = await startWithAdmittedAgent();
    const authorization = `Bearer ${(await runAdmin("add-caller", "host")).token}`;
    const headers = buildSignedHeaders(agent.key, { url: "https://other.example/adcp/mcp" });
    expect(await sendRequest({ ...headers, host: "other.example", authorization })).toMatchObject({
      kind: "invalid",
      challenge: 'Signature error="request_signature_invalid"',
    });
  });

  it("accepts a nonce once across instances, and prunes it after it expires", async () => {
    const firstInstance = await startWithAdmittedAgent();
    const secondInstance = await startAuthenticator(testNetwork, { sharedWith: firstInstance });
    const headers = firstInstance.buildSignedHeaders(firstInstance.agent.key);
    const outcomes = await Promise.all(
      [firstInstance, secondInstance, firstInstance].map(({ sendRequest }) => sendRequest(headers)),
    );
    expect(outcomes.map(({ kind }) => kind).sort()).toEqual(["authenticated", "invalid", "invalid"]);

    firstInstance.clock.advance(8 * MINUTE);
    await consumeNonce(firstInstance.store.db, "live", "nonce", firstInstance.clock.now());
    await pruneNonces(firstInstance.store.db, firstInstance.clock.now());
    expect(await firstInstance.store.db.selectFrom("nonces").select("scope").execute()).toEqual([{ scope: "live" }]);
  });

  it("rejects an agent whose nonce cache is full", async () => {
    const { getSigner, agent, store, clock } = await startWithAdmittedAgent();
    const row = { scope: `request ${agent.url}`, keep_until: clock.now() + MINUTE };
    const rows = Array.from({ length: limits.noncesPerAgent - 1 }, (_, index) => ({ ...row, sha256: String(index) }));
    await store.db.insertInto("nonces").values(rows).execute();
    expect([await getSigner(agent.key), await getSigner(agent.key)]).toEqual([agent.url, "rate_abuse"]);
  });
});
