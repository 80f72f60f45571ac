import { expect, it } from "vitest";
import { searchRows } from "../../../../desktop/ui/chooser/search-rows.ts";

const createOption = (address, operator) => ({ host: address.split("/")[0], url: `https://${address}`, operator });
const ROWS = [
  { domain: "bazar.example", options: [createOption("bazar.example/mcp", "Bazár na rohu")] },
  { domain: "ciel.example", options: [createOption("ciel.example/mcp", "Cieľ")] },
  {
    domain: "trh.example",
    options: ["auta.trh.example/mcp", "www.trh.example/byty/mcp", "www.trh.example/domy/mcp"].map((address) =>
      createOption(address, "Trh"),
    ),
  },
];

it.each([
  ["rohu BAZAR", ["bazar.example/mcp"]],
  ["www.ciel.example", ["ciel.example/mcp"]],
  [" https://www.ciel.example/inzerat/1?a=b#c ", ["ciel.example/mcp"]],
  ["m.ciel.example/", ["ciel.example/mcp"]],
  ["auta.trh", ["auta.trh.example/mcp"]],
  ["https://auta.trh.example/", ["auta.trh.example/mcp"]],
  ["www.trh.example", ["www.trh.example/byty/mcp", "www.trh.example/domy/mcp"]],
  ["https://www.trh.example/domy/mcp/", ["www.trh.example/domy/mcp"]],
  ["byty", ["www.trh.example/byty/mcp"]],
  ["notciel.example", []],
])("searchRows(%j) finds %j", (input, expected) => {
  const urls = searchRows(ROWS, input).flatMap(({ options }) => options.map(({ url }) => url));
  expect(urls).toEqual(expected.map((address) => `https://${address}`));
});
