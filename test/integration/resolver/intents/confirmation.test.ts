import { describe, expect, it } from "vitest";
import { HOUR } from "../../../../schemas/rules/limits.ts";
import { interceptToolCalls, useSenderFixture, WISH } from "../../../support/resolver/intents/sender-fixture.ts";

const fixture = useSenderFixture();
const { addHolder, openResolver } = fixture;

function setUpPrompt(wish) {
  const holder = addHolder({ countries: ["CZ"] });
  const query = { country: "CZ", category: "vehicle" };
  const resolver = openResolver({ servers: [holder.selected] });
  const sendWish = (person = "1", rawWish = wish) => resolver.send(holder.selected, query, rawWish, { person });
  const beginPrompt = async () => (await resolver.begin(query, { wish, person: "1" })).prompt;
  const finishPrompt = (prompt, confirm) => resolver.finish(prompt, { url: holder.url, confirm }, { person: "1" });
  return { holder, sendWish, beginPrompt, finishPrompt };
}

describe("a confirmation in a prompt's answer", () => {
  it("permits exactly one resend of a wish whose outcome is unknown", async () => {
    const { holder, sendWish, beginPrompt, finishPrompt } = setUpPrompt(WISH);
    interceptToolCalls(holder, ({ response }) => response.destroy());
    await sendWish();
    const prompt = await beginPrompt();
    expect(prompt.resendUrls).toEqual([holder.url]);
    await finishPrompt(prompt, []);
    expect(await sendWish()).toMatchObject({ state: "unknown", repeated: true });

    await finishPrompt(await beginPrompt(), ["resend"]);
    expect(await sendWish()).toMatchObject({ state: "unknown", repeated: false });
    expect(await sendWish()).toMatchObject({ state: "unknown", repeated: true });
    expect(holder.getToolCalls()).toHaveLength(2);
  });

  it("permits an ambiguous number only for that person and wish, and only for a prompt's lifetime", async () => {
    const statement = "činžovní dům do 725 500 000 Kč";
    const { holder, sendWish, beginPrompt, finishPrompt } = setUpPrompt({ statement });
    const refusal = { code: "contact-phone" };
    await expect(sendWish()).rejects.toMatchObject(refusal);
    await finishPrompt(await beginPrompt(), ["not-phone"]);
    await expect(sendWish("2")).rejects.toMatchObject(refusal);
    await expect(sendWish("1", { statement: `${statement}, Brno` })).rejects.toMatchObject(refusal);
    expect(holder.getToolCalls()).toEqual([]);
    expect(await sendWish()).toMatchObject({ state: "published" });
    fixture.now += HOUR;
    await expect(sendWish()).rejects.toMatchObject(refusal);
  });
});
