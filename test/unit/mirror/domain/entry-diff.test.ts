import { expect, it } from "vitest";
import { diffEntries } from "../../../../mirror/domain/entry-diff.ts";

const [FIRST_URL, SECOND_URL] = ["https://a.example/mcp", "https://a.example/v2"];

function createServer(declared = {}, observed = {}) {
  const defaults = { binding: "mcp", profiles: [], countries: ["SK", "CZ"], categories: [], languages: [] };
  return { declared: { url: FIRST_URL, ...defaults, ...declared }, observed: { status: "active", ...observed } };
}

function createEntry(servers, name = "A") {
  return { id: "a.example", declared: { operator: { name, contact: "info@a.example" } }, servers };
}

it("reports only the values that differ, with their server", () => {
  const after = createEntry(
    [createServer({ countries: ["PL", "SK"], deprecated: true }, { status: "deprecated" })],
    "B",
  );
  expect(diffEntries(createEntry([createServer()]), after)).toEqual([
    { field: "name", removed: ["A"], added: ["B"] },
    { field: "status", serverUrl: FIRST_URL, removed: ["active"], added: ["deprecated"] },
    { field: "countries", serverUrl: FIRST_URL, removed: ["CZ"], added: ["PL"] },
    { field: "deprecated", serverUrl: FIRST_URL, removed: [], added: ["yes"] },
  ]);
});

it("ignores the order of servers and of list items", () => {
  const secondServer = createServer({ url: SECOND_URL });
  const after = createEntry([secondServer, createServer({ countries: ["CZ", "SK"] })]);
  expect(diffEntries(createEntry([createServer(), secondServer]), after)).toEqual([]);
});

it("reports a moved server as one URL change", () => {
  expect(diffEntries(createEntry([createServer()]), createEntry([createServer({ url: SECOND_URL })]))).toEqual([
    { field: "url", removed: [FIRST_URL], added: [SECOND_URL] },
  ]);
});

it("reports every field of an added server, and the URL of a removed one", () => {
  const [oneServerEntry, twoServerEntry] = [
    createEntry([createServer()]),
    createEntry([createServer(), createServer({ url: SECOND_URL })]),
  ];
  expect(diffEntries(oneServerEntry, twoServerEntry).map(({ added }) => added)).toEqual([
    [SECOND_URL],
    ["active"],
    ["mcp"],
    ["SK", "CZ"],
  ]);
  expect(diffEntries(twoServerEntry, oneServerEntry)).toEqual([{ field: "url", removed: [SECOND_URL], added: [] }]);
});
