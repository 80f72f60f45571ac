import { render } from "preact-render-to-string";
import { expect, it } from "vitest";
import { buildHoldersPage } from "../../../../../mirror/http/pages/holders-page.tsx";

const entries = Array.from({ length: 50_000 }, (_, index) => {
  const id = `h${String(index).padStart(5, "0")}.example`;
  const coverage = { countries: [index % 400 ? "SK" : "CZ"], categories: [`urn:own:${index}`], languages: ["sk-a-1"] };
  const declared = { url: `https://${id}/mcp`, binding: "mcp", profiles: [], ...coverage };
  return { id, declared: { operator: { name: id } }, servers: [{ declared, observed: { status: "active" } }] };
});
const snapshot = { entries, generatedAt: "2027-01-04T10:00:00Z", attribution: "Test registry" };
const renderPage = (query) => render(buildHoldersPage(snapshot, new URLSearchParams(query)).content);
const extractHosts = (page) => [...page.matchAll(/hosts\/([^"]+)"/g)].map(([, host]) => host);

it("§3: pagination preserves the filter, and returns each matching entry once, in order", () => {
  const visitedHosts = [];
  for (let query = "?country=CZ"; query; ) {
    const page = renderPage(query);
    visitedHosts.push(...extractHosts(page));
    query = /rel="next" href="([^"]+)"/.exec(page)?.[1].replaceAll("&amp;", "&");
  }
  expect(visitedHosts).toEqual(entries.filter((_, index) => index % 400 === 0).map(({ id }) => id));
});

it("clamps an out-of-range page number", () => {
  expect(extractHosts(renderPage("page=99999999999999999999999")).at(-1)).toBe("h49999.example");
  expect(extractHosts(renderPage("page=none"))[0]).toBe("h00000.example");
});

it("a page stays small when 50,000 holders each have a category of their own", () => {
  expect(renderPage("").length).toBeLessThan(50_000);
  expect(renderPage("category=urn:own:49999")).toMatch(/<option value="urn:own:49999" selected.*h49999\.example/);
});

it("a server is never shown for one server's country and another's category", () => {
  const [first, second] = entries;
  const mergedEntries = [{ ...first, servers: [...first.servers, ...second.servers] }];
  const renderMerged = (query) =>
    render(buildHoldersPage({ ...snapshot, entries: mergedEntries }, new URLSearchParams(query)).content);
  expect(extractHosts(renderMerged("country=SK&category=urn:own:1"))).toEqual([first.id]);
  expect(extractHosts(renderMerged("country=CZ&category=urn:own:1"))).toEqual([]);
});

it("links to the first, adjacent and last pages", () => {
  const links = [...renderPage("page=500").matchAll(/aria-label="Page (\d+)"( aria-current)?/g)];
  expect(links.map(([, pageNumber, current]) => (current ? `[${pageNumber}]` : pageNumber)).join(" ")).toBe(
    "1 499 [500] 501 1000",
  );
});

it("shows the filtered value first, so that it is never among the omitted ones", () => {
  const [entry] = structuredClone(entries.slice(0, 1));
  Object.assign(entry.servers[0].declared, {
    countries: ["SK", "CZ", "AT", "HU", "PL"],
    languages: ["sk", "cs", "de", "en-GB"],
  });
  const query = new URLSearchParams("country=pl&language=en");
  const html = render(buildHoldersPage({ ...snapshot, entries: [entry] }, query).content);
  expect(html).toContain(
    "Poland, Slovakia, Czechia and 2 more · urn:own:0 · British English, Slovak, Czech and 1 more",
  );
});

it.each([
  ["Bazár.sk", ["cars.example"]],
  ["lodz", ["flats.example"]],
  ["ŁÓDŹ", ["flats.example"]],
  ["www.flats.example", ["flats.example"]],
  ["flats.example/offers?page=2", ["flats.example"]],
  [" https://WWW.cars.example/about ", ["cars.example"]],
  ["príklad.example", ["xn--prklad-4va.example"]],
  ["priklad", ["xn--prklad-4va.example"]],
  ["nobody.example", []],
])("a search for %j finds %j", (searchText, expectedHosts) => {
  const operatorsByHost = {
    "cars.example": "Bazár.sk",
    "flats.example": "Mieszkania Łódź",
    "xn--prklad-4va.example": "Other",
  };
  const namedEntries = Object.entries(operatorsByHost).map(([id, name]) => ({
    ...entries[0],
    id,
    declared: { operator: { name } },
  }));
  const page = buildHoldersPage({ ...snapshot, entries: namedEntries }, new URLSearchParams({ q: searchText }));
  expect(extractHosts(render(page.content))).toEqual(expectedHosts);
});
