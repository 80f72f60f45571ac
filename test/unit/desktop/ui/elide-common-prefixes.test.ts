import { expect, it } from "vitest";
import { elideCommonPrefixes } from "../../../../desktop/ui/views/choose/elide-common-prefixes.ts";

it("starts similar texts one word before their difference, and leaves other texts unchanged", () => {
  const texts = ["Škoda Octavia kombi do 9000", "Škoda Octavia kombi do 12000", "Škoda Fabia", "Byt", "Byt"];
  expect(elideCommonPrefixes(texts)).toEqual(["…do 9000", "…do 12000", "Škoda Fabia", "Byt", "Byt"]);
});
