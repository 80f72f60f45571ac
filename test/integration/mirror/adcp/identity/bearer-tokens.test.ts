import { UnsecuredJWT } from "jose";
import { afterAll, describe, expect, it } from "vitest";
import { AGENT_URL } from "../../../../support/mirror/adcp/adcp-registry.ts";
import { startAuthenticator } from "../../../../support/mirror/adcp/authenticator-fixture.ts";
import { serveIssuer } from "../../../../support/mirror/adcp/mock-agents.ts";
import { generateKey } from "../../../../support/mirror/adcp/signing.ts";
import { startTestNetwork } from "../../../../support/test-network.ts";

const testNetwork = await startTestNetwork();
afterAll(testNetwork.close);

describe("API keys", () => {
  it("stable_principal: rejects missing credentials and unknown keys", async () => {
    const { sendRequest, sendWithToken } = await startAuthenticator(testNetwork);
    expect(await sendRequest({ "content-type": "application/json" })).toMatchObject({
      kind: "missing",
      challenge: 'Bearer realm="adcp"',
    });
    for (const token of ["isto_guess", "a.b.c"]) {
      expect(await sendWithToken(token)).toMatchObject({
        kind: "invalid",
        challenge: expect.stringContaining("invalid_token"),
      });
    }
  });

  it("credential_rotation: a new key has the same principal, and the old key is invalid", async () => {
    const { runAdmin, sendWithToken } = await startAuthenticator(testNetwork);
    const oldKey = await runAdmin("add-caller", "Zrkadlo Žilina");
    const { principal } = await sendWithToken(oldKey.token);
    const newKey = await runAdmin("rotate-caller", "Zrkadlo Žilina");
    expect(principal).toEqual({ subject: "Zrkadlo Žilina", kind: "buyer_agent" });
    expect((await sendWithToken(newKey.token)).principal).toEqual(principal);
    expect((await sendWithToken(oldKey.token)).kind).toBe("invalid");
  });

  it("stores only the key's hash", async () => {
    const { runAdmin, store } = await startAuthenticator(testNetwork);
    const { token } = await runAdmin("add-caller", "host");
    const rows = await store.db.selectFrom("callers").selectAll().execute();
    expect(rows).toHaveLength(1);
    expect(JSON.stringify(rows)).not.toContain(token.slice(5));
    expect(await runAdmin("callers")).toEqual({
      callers: [{ subject: "host", kind: "buyer_agent", state: "admitted" }],
    });
  });

  it("principal_isolation: a revoked key stays invalid, and the caller's name cannot be reused", async () => {
    const { runAdmin, sendWithToken } = await startAuthenticator(testNetwork);
    const { token } = await runAdmin("add-caller", "host");
    await runAdmin("revoke-caller", "host");
    expect((await sendWithToken(token)).kind).toBe("invalid");
    await expect(runAdmin("add-caller", "host")).rejects.toThrow("already");
    await expect(runAdmin("rotate-caller", "host")).rejects.toThrow("reinstate-caller");
    await runAdmin("reinstate-caller", "host");
    expect((await sendWithToken(token)).kind).toBe("invalid");
    expect((await sendWithToken((await runAdmin("rotate-caller", "host")).token)).kind).toBe("authenticated");
  });

  it.each([
    [["add-caller", "https://agent.example/mcp"], "no colon"],
    [["add-caller", " "], "plain text"],
    [["add-caller", "a\u001b[2Jb"], "plain text"],
    [["revoke-caller", "nobody"], "Unknown caller"],
    [["rotate-caller", "oauth:https://id.example#1"], "add-caller"],
    [["set-caller-kind", "host", "admin"], "buyer_agent or operator"],
    [["admit-agent", "http://agent.example/mcp"], "HTTPS"],
  ])("rejects %j", async (command, expectedMessage) => {
    await expect((await startAuthenticator(testNetwork)).runAdmin(...command)).rejects.toThrow(expectedMessage);
  });
});

describe("OAuth access tokens", () => {
  async function startWithIssuer(options = {}) {
    const issuer = serveIssuer(testNetwork, "id.example", AGENT_URL, () => instance.clock.now());
    const instance = await startAuthenticator(testNetwork, { options: { oauthIssuer: issuer.url, ...options } });
    return { ...instance, issuer };
  }

  it("credential_rotation: the principal is the issuer and subject, for any token, client or signing key", async () => {
    const { sendWithToken, issuer, clock } = await startWithIssuer();
    const principal = { subject: "oauth:https://id.example/realm#user-1", kind: "operator" };
    expect((await sendWithToken(issuer.signToken())).principal).toEqual(principal);
    const nextKey = generateKey("issuer-2", "P-256");
    issuer.jwks.keys.push(nextKey.jwk);
    clock.advance(30_000);
    expect((await sendWithToken(issuer.signToken({ client_id: "another app" }, nextKey))).principal).toEqual(principal);
    expect((await sendWithToken(issuer.signToken({ sub: "user-2" }))).principal.subject).toMatch(/#user-2$/);
  });

  it("rejects a token with an invalid signature, issuer, audience, subject or validity period", async () => {
    const { sendWithToken, issuer, clock } = await startWithIssuer();
    const tokens = [
      issuer.signToken({ aud: "https://other.example/mcp" }),
      issuer.signToken({ aud: undefined }),
      issuer.signToken({ iss: "https://other.example" }),
      issuer.signToken({ exp: clock.now() / 1000 - 120 }),
      issuer.signToken({ exp: undefined }),
      issuer.signToken({ nbf: clock.now() / 1000 + 120 }),
      issuer.signToken({ sub: undefined }),
      issuer.signToken({ sub: "user-1\u0000more" }),
      issuer.signToken({ cnf: { jkt: "thumbprint" } }),
      issuer.signToken({}, generateKey("issuer-1", "P-256")),
      new UnsecuredJWT({ iss: issuer.url, aud: AGENT_URL, sub: "user-1" }).setExpirationTime("1h").encode(),
      "not a token",
    ];
    for (const token of tokens) expect(await sendWithToken(token)).toMatchObject({ kind: "invalid" });
  });

  it("accepts a configured audience, and API keys as well as tokens", async () => {
    const { sendWithToken, issuer, runAdmin } = await startWithIssuer({ oauthAudience: "registry" });
    expect((await sendWithToken(issuer.signToken({ aud: ["x", "registry"] }))).kind).toBe("authenticated");
    expect((await sendWithToken(issuer.signToken())).kind).toBe("invalid");
    expect((await sendWithToken((await runAdmin("add-caller", "host")).token)).kind).toBe("authenticated");
  });

  it.each([
    { sub: "app" },
    { sub: "app@clients", azp: "app" },
    { sub: "1234", preferred_username: "service-account-app" },
    { sub: "1234", clientHost: "192.0.2.1" },
    { sub: "1234", idtyp: "app" },
    { sub: "1234", oid: "1234" },
  ])("stable_principal: accepts the client token %j only after the operator admits it", async (claims) => {
    const { sendWithToken, issuer, runAdmin } = await startWithIssuer();
    const subject = `oauth:${issuer.url}#${claims.sub}`;
    expect((await sendWithToken(issuer.signToken(claims))).message).toContain("identifies an OAuth client");
    await runAdmin("set-caller-kind", subject, "buyer_agent");
    expect((await sendWithToken(issuer.signToken(claims))).principal).toEqual({ subject, kind: "buyer_agent" });
    await runAdmin("revoke-caller", subject);
    expect((await sendWithToken(issuer.signToken(claims))).kind).toBe("invalid");
  });

  it("uses cached keys during a short issuer outage, and returns 503 during a long one", async () => {
    const { sendWithToken, issuer, clock } = await startWithIssuer();
    expect((await sendWithToken(issuer.signToken())).kind).toBe("authenticated");
    issuer.documents["/realm/.well-known/openid-configuration"] = 503;
    clock.advance(10 * 60_000);
    expect((await sendWithToken(issuer.signToken({}, generateKey("unknown", "P-256")))).kind).toBe("invalid");
    expect((await sendWithToken(issuer.signToken())).kind).toBe("authenticated");
    clock.advance(11 * 60_000);
    expect((await sendWithToken(issuer.signToken())).status).toBe(503);
  });

  it("RFC 8414 §3.3: rejects metadata that names another issuer", async () => {
    const issuer = serveIssuer(testNetwork, "id.example", AGENT_URL);
    issuer.documents["/realm/.well-known/openid-configuration"].issuer = "https://other.example";
    const { sendWithToken } = await startAuthenticator(testNetwork, { options: { oauthIssuer: issuer.url } });
    expect((await sendWithToken(issuer.signToken())).status).toBe(503);
  });
});
