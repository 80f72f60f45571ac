import { expect, it } from "vitest";
import { formatAsText } from "../../../cli/format-as-text.ts";

it("prints an empty object, an empty array and null as none on the line of their key", () => {
  const result = { declarations: { declared: {} }, removed: [], problem: null, hosts: [{ host: "a.example" }, {}] };
  expect(formatAsText(result).split("\n")).toEqual([
    "declarations:",
    "  declared: none",
    "removed: none",
    "problem: none",
    "hosts:",
    "  - host: a.example",
    "  - none",
  ]);
});
