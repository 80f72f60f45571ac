import { expect, it } from "vitest";
import { exerciseServer } from "../../../../cli/holder/exercise-server.ts";
import { getCodes, httpClient, testNetwork } from "../../../support/discovery/check-fixtures.ts";
import { buildServer, createScriptedHolder, sendJson } from "../../../support/scripted-holder.ts";

/** Exercises a correct holder, in which `overrides[toolName](reply, status)` may replace a reply. */
async function exerciseScriptedHolder(overrides, intentCode = "int_4f9a27c1") {
  const calls = [];
  let status;
  const holder = createScriptedHolder(testNetwork, {
    "tools/call"(response, { id, params: { name, arguments: toolArguments } }) {
      calls.push({ name, ...toolArguments });
      let reply = { found: false };
      if (name === "intent_publish_intent") {
        status = "awaiting_consent";
        reply = { intentCode, consentUrl: `https://${holder.host}/consent/1` };
      } else if (toolArguments.intentCode === intentCode) {
        if (name === "intent_withdraw_intent") status = "withdrawn";
        reply = { found: true, status, ...(name === "intent_list_matches" && { matches: [] }) };
      }
      reply = overrides[name]?.(reply, status) ?? reply;
      const text = typeof reply === "string" ? reply : JSON.stringify(reply);
      sendJson(response, { id, result: { content: [{ type: "text", text }], isError: reply.isError } });
    },
  });
  const problems = await exerciseServer(httpClient, buildServer(holder.host), { host: holder.host });
  const withdrawnCodes = calls.filter(({ name }) => name === "intent_withdraw_intent").map((call) => call.intentCode);
  return { problems, withdrawnCodes, url: holder.url };
}

it("passes a holder on the official SDK, and leaves only a marked, withdrawn wish", async () => {
  const holder = testNetwork.addHolder("www.autopriklad.example");
  expect(await exerciseServer(httpClient, holder.descriptor.servers[0], { host: holder.host })).toEqual([]);
  expect(holder.getToolCalls()[0].arguments.statement).toMatch(/^TEST/);
  expect([[...holder.intents.values()], holder.sessions.size]).toMatchObject([[{ status: "withdrawn" }], 0]);
});

it.each([7, "7", "00000000", "int_4f9a27c1"])(
  "passes a holder whose code is %j, and withdraws no other code",
  async (intentCode) => {
    expect(await exerciseScriptedHolder({}, intentCode)).toMatchObject({ problems: [], withdrawnCodes: [intentCode] });
  },
);

it.each([
  [
    "links to another domain",
    "exercise-consent-url",
    { intent_publish_intent: (reply) => ({ ...reply, consentUrl: "https://other.example/" }) },
  ],
  ["returns no consent link", "exercise-consent-url", { intent_publish_intent: ({ intentCode }) => ({ intentCode }) }],
  [
    "activates a wish without consent",
    "exercise-active-before-consent",
    { intent_get_intent: (reply) => (reply.status === "awaiting_consent" ? { ...reply, status: "active" } : reply) },
  ],
  [
    "lists matches without consent",
    "exercise-active-before-consent",
    { intent_list_matches: (reply) => (reply.status === "awaiting_consent" ? { ...reply, matches: [{}] } : reply) },
  ],
  [
    "keeps a wish active after its withdrawal",
    "exercise-not-withdrawn",
    { intent_get_intent: (reply) => (reply.status === "withdrawn" ? { ...reply, status: "active" } : reply) },
  ],
  ["answers a status call with plain text", "exercise-reply", { intent_get_intent: () => "All good!" }],
  ["finds an unknown code", "exercise-reply", { intent_get_intent: (_, status) => ({ found: true, status }) }],
  ["fails a matches call", "exercise-call-failed", { intent_list_matches: () => ({ isError: true }) }],
])("reports a holder that %s, and still withdraws the wish", async (_, code, overrides) => {
  const { problems, withdrawnCodes, url } = await exerciseScriptedHolder(overrides);
  expect(new Set(getCodes(problems))).toEqual(new Set([code]));
  expect(problems[0].serverUrl).toBe(url);
  expect(withdrawnCodes).toEqual(["int_4f9a27c1"]);
});

it("retries a failing withdrawal, then names the wish to delete", async () => {
  const { problems, withdrawnCodes } = await exerciseScriptedHolder({
    intent_withdraw_intent: () => ({ error: "busy" }),
  });
  expect(withdrawnCodes).toHaveLength(3);
  expect(problems).toMatchObject([{ message: expect.stringMatching(/int_4f9a27c1.*busy.*Delete it manually/) }]);
});

it("reports a publish result without a code, and that the wish may remain", async () => {
  const { problems } = await exerciseScriptedHolder({ intent_publish_intent: () => "Saved." });
  expect(problems).toMatchObject([
    { code: "exercise-reply", message: expect.stringMatching(/Saved.*Delete it manually/) },
  ]);
});
