import { expect, it } from "vitest";
import { startProxyFixture, WISH_ARGUMENTS } from "../../../support/resolver/proxy/proxy-fixture.ts";

const PUBLISH = "intent_publish_intent";

it("does not prompt again while another instance is between the answer and the send", async () => {
  const { openTools, openResolver, alfaHolder } = await startProxyFixture();
  const otherResolver = openResolver();
  const { prompt } = await openTools().callTool(PUBLISH, WISH_ARGUMENTS);
  const { holders } = await otherResolver.finish(prompt, { url: alfaHolder.url });
  const args = { ...WISH_ARGUMENTS, requestId: prompt.id };
  const { result } = await openTools({ responseTimeoutMs: 1000 }).callTool(PUBLISH, args);
  expect(result).toMatchObject({ outcome: "waiting", requestId: prompt.id });
  await otherResolver.sendToHolders(holders, prompt.query, prompt.wish, { requestId: prompt.id });
  expect((await openTools().callTool(PUBLISH, args)).result).toMatchObject({ outcome: "published" });
});
