import { expect } from "vitest";
import { createHttpClient } from "../../../../net/http/http-client.ts";
import { WISH_ARGUMENTS } from "./proxy-fixture.ts";

async function submitConsentPage({ testNetwork }, consentUrl) {
  const httpClient = createHttpClient({ proxy: testNetwork.proxyUrl });
  await httpClient.request(consentUrl, { method: "POST", maxBytes: 100_000 });
  await httpClient.close();
}

/** Finds, publishes, reads and withdraws a wish. `startProxy` resolves to the `call` function of a new process. */
export async function runWishLifecycle(fixture, startProxy) {
  const { alfaHolder, betaHolder } = fixture;
  const call = await startProxy();
  const found = await call("registry_find_holders", { country: "sk", category: "Vehicle" });
  expect(found.holders.map(({ host }) => host).sort()).toEqual([betaHolder.host, alfaHolder.host]);

  const published = await call("intent_publish_intent", { ...WISH_ARGUMENTS, hiddenLimit: 14000, currency: "EUR" });
  const { intentCode, consentUrl } = published;
  expect(published).toMatchObject({ outcome: "published", isError: false, holder: { host: betaHolder.host } });
  expect(JSON.parse(published.text)).toMatchObject({ intentCode, consentUrl });
  expect(betaHolder.intents.get(intentCode).wish).toEqual({
    statement: WISH_ARGUMENTS.statement,
    hiddenLimitEur: 14000,
  });
  expect(await call("intent_get_intent", { intentCode })).toMatchObject({ status: "awaiting_consent", consentUrl });

  await submitConsentPage(fixture, consentUrl);
  const callRestarted = await startProxy();
  for (const callProxy of [call, callRestarted]) {
    expect(await callProxy("intent_get_intent", { intentCode })).toMatchObject({ found: true, status: "active" });
    expect((await callProxy("intent_list_matches", { intentCode })).matches.length).toBeGreaterThan(0);
  }
  expect(await callRestarted("intent_withdraw_intent", { intentCode })).toMatchObject({ status: "withdrawn" });
  expect((await call("intent_list_intents")).intents).toMatchObject([{ intentCode, status: "withdrawn" }]);

  const republished = await callRestarted("intent_publish_intent", {
    ...WISH_ARGUMENTS,
    hiddenLimit: 14000,
    currency: "EUR",
  });
  expect([...betaHolder.intents.keys()]).toEqual([intentCode, republished.intentCode]);
  expect(alfaHolder.receivedRequests).toEqual([]);
}
