import { afterAll, expect, it } from "vitest";
import { suspendCallers } from "../../../../../mirror/db/adcp/caller-suspension.ts";
import { saveFeedGrant } from "../../../../../mirror/db/adcp/principal-repository.ts";
import { AGENT_URL } from "../../../../support/mirror/adcp/adcp-registry.ts";
import { startAuthenticator } from "../../../../support/mirror/adcp/authenticator-fixture.ts";
import { serveAgent, serveIssuer } from "../../../../support/mirror/adcp/mock-agents.ts";
import { startTestNetwork } from "../../../../support/test-network.ts";

const testNetwork = await startTestNetwork();
afterAll(testNetwork.close);

it("rejects API keys, signed requests and stored or unknown OAuth subjects until they are resumed", async () => {
  const issuer = serveIssuer(testNetwork, "issuer.example", AGENT_URL);
  const agent = serveAgent(testNetwork, "agent.example");
  const { runAdmin, store, sendWithToken, sendRequest, buildSignedHeaders } = await startAuthenticator(testNetwork, {
    options: { oauthIssuer: issuer.url },
  });
  const oauthSubject = `oauth:${issuer.url}#stored`;
  await runAdmin("add-caller", "partner");
  await runAdmin("admit-agent", agent.url);
  await saveFeedGrant(store.db, oauthSubject, "granted");
  await suspendCallers(store.db);
  // The operator runs these two commands during the review, so they must not end it.
  const { token } = await runAdmin("rotate-caller", "partner");
  await runAdmin("admit-agent", agent.url);
  const authenticateAll = () =>
    Promise.all([
      sendWithToken(token),
      sendRequest(buildSignedHeaders(agent.key)),
      sendWithToken(issuer.signToken({ sub: "stored" })),
      sendWithToken(issuer.signToken({ sub: "unknown" })),
    ]);

  const rejection = { kind: "invalid", message: expect.stringContaining("resume-callers") };
  expect(await authenticateAll()).toMatchObject(Array(4).fill(rejection));
  const subjects = [agent.url, oauthSubject, "partner"];
  expect((await runAdmin("callers")).callers).toMatchObject(
    subjects.map((subject) => ({ subject, state: "suspended" })),
  );

  await runAdmin("revoke-caller", oauthSubject);
  expect(await runAdmin("resume-callers")).toEqual({ resumed: [agent.url, "partner"] });
  const kinds = (await authenticateAll()).map(({ kind }) => kind);
  expect(kinds).toEqual(["authenticated", "authenticated", "invalid", "authenticated"]);
});

it("accepts the callers that are created during a suspension", async () => {
  const agent = serveAgent(testNetwork, "new-agent.example");
  const { runAdmin, store, sendWithToken, getSigner } = await startAuthenticator(testNetwork);
  await suspendCallers(store.db);
  const { token } = await runAdmin("add-caller", "partner");
  await runAdmin("admit-agent", agent.url);
  expect([(await sendWithToken(token)).kind, await getSigner(agent.key)]).toEqual(["authenticated", agent.url]);
});
