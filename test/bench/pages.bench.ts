import Fastify from "fastify";
import { h } from "preact";
import { render } from "preact-render-to-string";
import { Client } from "undici";
import { registerPageRoutes } from "../../mirror/http/pages/page-routes.tsx";
import { compareCosts, measureMs, printRow } from "./measure.ts";

const COUNTRIES = ["SK", "CZ", "AT", "PL", "HU", "DE", "SI"];
const QUERIES = ["?", "?page=3", "?country=CZ&category=vehicle", "?language=sk&status=active", "?q=holder+7"];
const settings = { operator: { name: "Benchmark" } };

function buildEntry(index) {
  const id = `holder${String(index).padStart(5, "0")}.example`;
  const declared = {
    url: `https://${id}/mcp`,
    countries: [COUNTRIES[index % COUNTRIES.length]],
    categories: [index % 3 ? "vehicle" : "property"],
    languages: index % 2 ? ["sk", "en"] : ["cs"],
  };
  const servers = [{ declared, observed: { status: index % 20 ? "active" : "unreachable" } }];
  return { id, declared: { operator: { name: `Holder ${index} s. r. o.` } }, servers };
}

/** The same menus and rows, in plain markup, from the array. */
function renderBaselinePage(entries, { q, country, category, language, status, page = 1 }) {
  const matchesFilters = ({ declared, observed }) =>
    (!country || declared.countries.includes(country)) &&
    (!category || declared.categories.includes(category)) &&
    (!language || declared.languages.includes(language)) &&
    (!status || observed.status === status);
  const matchesText = ({ id, declared }) => !q || id.includes(q) || declared.operator.name.toLowerCase().includes(q);
  const matches = entries.filter((entry) => matchesText(entry) && entry.servers.some(matchesFilters));
  const menus = ["countries", "categories", "languages"].map((field) => {
    const values = new Set();
    for (const { servers } of entries)
      for (const { declared } of servers) for (const value of declared[field]) values.add(value);
    return h(
      "select",
      {},
      [...values].map((value) => h("option", {}, value)),
    );
  });
  const rows = matches.slice((page - 1) * 50, page * 50).map(({ id, declared, servers }) => {
    const serverRows = servers.map(({ declared: { countries, categories, languages }, observed }) =>
      h("div", {}, h("span", {}, [countries, categories, languages].join(" · ")), h("span", {}, observed.status)),
    );
    return h("li", {}, h("h2", {}, h("a", { href: id }, id)), h("bdi", {}, declared.operator.name), serverRows);
  });
  return render(h("main", {}, menus, h("ul", {}, rows)));
}

async function startApp(addRoutes) {
  const app = Fastify();
  addRoutes(app);
  const client = new Client(await app.listen({ host: "127.0.0.1", port: 0 }));
  const getPage = async (query) => (await client.request({ method: "GET", path: `/registry/${query}` })).body.text();
  let callIndex = 0;
  return {
    getPage,
    getNextPage: (isUncached) =>
      getPage(`${QUERIES[callIndex++ % QUERIES.length]}${isUncached ? `&n=${callIndex}` : ""}`),
    close: () => client.close().then(() => app.close()),
  };
}

for (const entryCount of [10, 10_000, 50_000]) {
  const entries = Array.from({ length: entryCount }, (_, index) => buildEntry(index));
  let snapshot = { sequence: 1, entries, generatedAt: new Date().toISOString(), attribution: "Benchmark" };
  const isto = await startApp((app) =>
    registerPageRoutes(app, {
      config: settings,
      publisher: { getSnapshot: () => snapshot },
      isOutageSuspected: () => false,
    }),
  );
  const baseline = await startApp((app) =>
    app.get("/registry/", async ({ query }) => renderBaselinePage(entries, query)),
  );
  for (const isUncached of [false, true]) {
    const createMeasurement = (side) => () =>
      measureMs(() => side.getNextPage(isUncached), entryCount > 10 ? 100 : 2000);
    printRow({
      operation: `A page of the list, ${isUncached ? "at a new address" : "asked for before"}, ${entryCount.toLocaleString("en")} entries`,
      baselineName: "a Fastify route that filters the array and renders it",
      ...(await compareCosts({ isto: createMeasurement(isto), baseline: createMeasurement(baseline) })),
    });
  }
  if (entryCount === 50_000) {
    const searchNewSnapshot = () => {
      snapshot = { ...snapshot, sequence: snapshot.sequence + 1, entries: [...entries] };
      return isto.getPage(QUERIES.at(-1));
    };
    printRow({
      operation: "The first search in a new snapshot, 50,000 entries",
      isto: await measureMs(searchNewSnapshot, 5),
    });
  }
  await Promise.all([isto.close(), baseline.close()]);
}
