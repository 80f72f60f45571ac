import { describe, expect, it } from "vitest";
import { createViewMapper } from "../../../../desktop/server/view-mapper.ts";

describe("toMatchView", () => {
  const { toMatchView } = createViewMapper();

  it.each(["javascript:alert(1)", "http://offer.example/", "https://bank.example@offer.example/", "file:///offer", 7])(
    "creates no link to %s",
    (url) => expect(toMatchView({ title: "Kombi", url })).toEqual({ title: "Kombi", extraFields: [] }),
  );

  it("lists unrecognized scalar fields, and uses a string match as the title", () => {
    const match = { name: "Kombi", price: "dohodou", km: 120000, photos: ["a"], url: "https://offer.example/1" };
    expect(toMatchView(match)).toEqual({
      link: { host: "offer.example", href: "https://offer.example/1" },
      extraFields: Object.entries({ name: "Kombi", price: "dohodou", km: "120000" }),
    });
    expect(toMatchView("Kombi, 2019").title).toBe("Kombi, 2019");
  });

  it("points only .example hosts to the sandbox", () => {
    const getHref = (url) => createViewMapper("http://127.0.0.1:4000").toMatchView({ url }).link.href;
    expect(getHref("https://offer.example/1?a=b")).toBe("http://127.0.0.1:4000/offer.example/1?a=b");
    expect(getHref("https://example.org/1")).toBe("https://example.org/1");
  });
});
