import { describe, expect, it } from "vitest";
import { buildForm } from "../../../../resolver/proxy/form/build-form.ts";
import { MIN_READING_TIME_MS, parseFormResponse } from "../../../../resolver/proxy/form/parse-form-response.ts";

const HOLDER_URL = "https://alfa.example/mcp";

function buildPrompt({ host = "alfa.example", warnings = [], ...fields } = {}) {
  const option = { host, operator: "Alfa", url: HOLDER_URL, languages: ["sk"], warnings };
  const query = { country: "SK", category: "vehicle" };
  const rows = [{ domain: "alfa.example", options: [option] }];
  return { id: "1", query, purpose: "publish", wish: { statement: "kombi" }, rows, canRemember: true, ...fields };
}

const buildTestForm = (fields) => buildForm(buildPrompt(fields), {}, "2025-11-25");

describe("buildForm", () => {
  it("puts the whole wish into the first two of three lines", () => {
    const wish = { statement: "kombi", niceToHave: "ťažné", buyBy: "2099-01-31", hiddenLimit: 9000, currency: "EUR" };
    expect(buildTestForm({ wish }).message.split("\n")).toEqual([
      "`Wish: kombi`",
      "`Nice to have: ťažné` `Buy by: 2099-01-31` `Hidden limit: 9000 EUR`",
      expect.stringContaining("Which holder"),
    ]);
  });

  it("repeats a long wish in the field's description, which Claude Code does not truncate", () => {
    const statement = "Octavia combi, ".repeat(10).trim();
    expect(buildTestForm({ wish: { statement } }).requestedSchema.properties.holder.description).toContain(statement);
  });

  it.each([
    ["[kombi](https://x.example) <!-- hidden --> *a*", "`Wish: [kombi](https://x.example) <!-- hidden --> *a*`"],
    ["a` ![b](c) ``d`", "``` Wish: a` ![b](c) ``d` ```"],
  ])("keeps the Markdown in %j inside one code span", (statement, expectedLine) => {
    expect(buildTestForm({ wish: { statement } }).message.split("\n")[0]).toBe(expectedLine);
  });

  it.each(["alfa.example", `www.beta.example.${"x".repeat(60)}.alfa.example`])(
    "shows the domain of %s and the look-alike warning in 48 characters",
    (host) => {
      const { title } = buildTestForm({ host, warnings: ["look-alike"] }).requestedSchema.properties.holder.oneOf[1];
      expect(title.slice(0, 47)).toContain("alfa.example (look-alike name!)");
      expect(title).toContain(host);
    },
  );

  it("has no checkbox that the prompt does not need", () => {
    expect(Object.keys(buildTestForm({ canRemember: false }).requestedSchema.properties)).toEqual(["holder"]);
  });
});

describe("parseFormResponse", () => {
  const buildAcceptResponse = (content) => ({ action: "accept", content });

  it.each([{ action: "decline" }, { action: "cancel" }, buildAcceptResponse({ holder: "none" })])(
    "attributes %j to the person only after the reading time",
    (response) => {
      const outcomes = [0, MIN_READING_TIME_MS].map((elapsedMs) =>
        parseFormResponse(buildPrompt(), {}, response, elapsedMs),
      );
      expect(outcomes).toEqual([{ type: "not-shown" }, { type: "answered", answer: undefined }]);
    },
  );

  it.each([
    undefined,
    {},
    buildAcceptResponse(undefined),
    buildAcceptResponse({}),
    buildAcceptResponse({ holder: "https://other.example/mcp" }),
  ])("never reads %j as an answer", (response) =>
    expect(parseFormResponse(buildPrompt(), {}, response, 60_000)).toEqual({ type: "not-shown" }),
  );

  it("accepts an option's label in place of its value", () => {
    const { title } = buildTestForm().requestedSchema.properties.holder.oneOf[1];
    expect(parseFormResponse(buildPrompt(), {}, buildAcceptResponse({ holder: title }), 0).answer.url).toBe(HOLDER_URL);
  });

  it("reads only the checkboxes that were shown and are true", () => {
    const response = buildAcceptResponse({ holder: HOLDER_URL, remember: "false", resend: true, "not-phone": true });
    const { answer } = parseFormResponse(buildPrompt({ resendUrls: [HOLDER_URL] }), {}, response, 0);
    expect(answer).toEqual({ url: HOLDER_URL, remember: false, confirm: ["resend"] });
  });
});
