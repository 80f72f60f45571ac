import { describe, expect, it } from "vitest";
import { QUERY, stubToolResult, useSenderFixture, WISH } from "../../../support/resolver/intents/sender-fixture.ts";

const fixture = useSenderFixture();
const { addHolder, openResolver } = fixture;

describe("onEvent", () => {
  it("reports each operation's type, host, outcome and duration, and nothing else", async () => {
    const events = [];
    const [resolver, holder] = [openResolver({ onEvent: (event) => events.push(event) }), addHolder()];
    const options = { person: "1" };
    const { intentCode } = await resolver.send(holder.selected, QUERY, WISH, options);
    await resolver.send(holder.selected, QUERY, WISH, options);
    await resolver.send(holder.selected, QUERY, { statement: "kupec@posta.example" }, options).catch(() => {});
    await resolver.search(holder.selected, QUERY, WISH, options);
    await resolver.getIntent(intentCode, options);
    await resolver.pollMatches(options);
    stubToolResult(holder, { isError: true });
    await resolver.withdraw(intentCode, options).catch(() => {});

    const expected = [
      ["publish", "published"],
      ["publish", "repeated"],
      ["publish", "contact-email"],
      ["search", "ok"],
      ["status", "ok"],
      ["matches", "ok"],
      ["withdraw", "holder-refused"],
    ];
    const durationMs = expect.any(Number);
    expect(events).toEqual(expected.map(([type, outcome]) => ({ type, outcome, host: holder.host, durationMs })));
  });

  it.each([
    ["throws", () => JSON.parse("{")],
    ["rejects", () => Promise.reject(new Error("failed"))],
  ])("does not affect the result if it %s", async (_, onEvent) => {
    const sent = await openResolver({ onEvent }).send(addHolder().selected, QUERY, WISH);
    expect(sent.state).toBe("published");
  });
});
