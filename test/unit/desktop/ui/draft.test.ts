import { describe, expect, it } from "vitest";
import {
  EMPTY_DRAFT,
  hasInvalidLimit,
  toDraft,
  toWish,
  withCurrency,
  withLimit,
} from "../../../../desktop/ui/wish-form/draft.ts";

const [SK, CZ] = [{ country: "SK" }, { country: "CZ" }];

describe("a draft's price limit", () => {
  it.each([
    ["15.000", 15000, "CZK"],
    ["9,5", 9.5, "CZK"],
    ["15000,-", 15000, "CZK"],
    ["15 000 €", 15000, "EUR"],
  ])("typed as %j for CZ remains %d %s after a change to SK", (text, hiddenLimit, currency) => {
    expect(toWish(withLimit(EMPTY_DRAFT, text, CZ), SK)).toMatchObject({ hiddenLimit, currency });
  });

  it("takes the selected currency in place of the typed one", () => {
    const draft = withCurrency(withLimit(EMPTY_DRAFT, "15 000 €", SK), "CZK");
    expect(draft).toMatchObject({ limit: "15000", currency: "CZK" });
  });

  it.each([15000, 9.5, 12.345, 0.004, 1234.5678, 1e-7, 1e21])("of %d is unchanged by editing", (hiddenLimit) => {
    const wish = { statement: "kombi", hiddenLimit, currency: "EUR" };
    expect(toWish(toDraft(wish), SK)).toMatchObject(wish);
  });

  it("keeps its decimals when the currency changes", () => {
    const draft = withCurrency(withLimit(EMPTY_DRAFT, "1 234,567 €", SK), "CZK");
    expect(toWish(draft, SK)).toMatchObject({ hiddenLimit: 1234.567, currency: "CZK" });
  });

  it("is invalid unless it is empty or one positive amount", () => {
    const results = [" ", "9000", "0", "lacno", "5-6"].map((limit) => hasInvalidLimit({ limit }));
    expect(results).toEqual([false, false, true, true, true]);
  });
});
