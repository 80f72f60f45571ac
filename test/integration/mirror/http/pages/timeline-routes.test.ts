import { afterAll, expect, it } from "vitest";
import { startRegistryApp } from "../../../../support/registry-server.ts";
import { startTestNetwork } from "../../../../support/test-network.ts";

const testNetwork = await startTestNetwork();
const registry = await startRegistryApp(testNetwork, ["--public-url", "https://list.example"]);
afterAll(() => Promise.all([registry.stop(), testNetwork.close()]));

const getBody = async (path) => (await registry.get(path)).text();
const getFeed = (host) => getBody(`/registry/hosts/${host}/changes.atom`);
const listMatches = (text, pattern) => [...text.matchAll(pattern)].map(([, match]) => match);
const listEventTypes = (feed) => listMatches(feed, /<category term="(\w+)"/g);

async function addListedHolder(host, options = {}) {
  const holder = testNetwork.addHolder(host, options);
  await registry.submit(host);
  return holder;
}

it("a host's page and feed have its listing, diff, failure, removal and reinstatement, newest first", async () => {
  const holder = await addListedHolder("cars.example", { operator: "Old name" });
  const { host } = holder;
  await addListedHolder("unrelated.example");
  holder.descriptor.operator.name = "New name";
  holder.descriptor.servers[0].countries = ["SK", "CZ"];
  await registry.callAdmin("recheck", [host]);
  await registry.callAdmin("recheck", [host]);
  testNetwork.removeSite(host);
  await registry.callAdmin("recheck", [host]);
  await registry.callAdmin("remove", [host], { reason: "private reason", options: { class: "legal" } });

  const html = await getBody(`/registry/hosts/${host}`);
  expect(listMatches(html, /<h3>(.*?)<\/h3>/g)).toEqual(["Removed", "Server now unreachable", "Changed", "Listed"]);
  expect(listMatches(html, /<del.*?>(.*?)</g)).toEqual(["active", "Old name"]);
  expect(listMatches(html, /<ins.*?>(.*?)</g)).toEqual(["unreachable", "New name", "Czechia (CZ)"]);
  expect(html).toContain(`type="application/atom+xml" href="/registry/hosts/${host}/changes.atom"`);
  expect(await getFeed(host)).toContain("for legal reasons");
  expect(html + (await getFeed(host))).not.toMatch(/private reason|unrelated/);

  holder.restart();
  await registry.callAdmin("reinstate", [host]);
  expect(listEventTypes(await getFeed(host))).toEqual(["reinstated", "removed", "changed", "changed", "listed"]);
});

it("a withdrawal deletes the details from every page and feed, and the entries retain their ids", async () => {
  const holder = await addListedHolder("leaving.example", { operator: "Private person" });
  const [listingId] = listMatches(await getFeed(holder.host), /<entry><id>(.*?)</g);
  expect(await getBody("/registry/changes")).toContain("Private person");
  holder.withdraw();
  await registry.callAdmin("recheck", [holder.host]);

  for (const path of ["changes", "changes.atom", `hosts/${holder.host}`, `hosts/${holder.host}/changes.atom`]) {
    const body = await getBody(`/registry/${path}`);
    expect(body, path).toMatch(/Withdrawn.*details have been deleted/s);
    expect(body, path).not.toContain("Private person");
  }
  expect(listMatches(await getFeed(holder.host), /<entry><id>(.*?)</g)[1]).toBe(listingId);
});

it("an unknown host has an empty feed, which is answered with 304 until the host is listed", async () => {
  const path = "/registry/hosts/Future.example/changes.atom";
  const response = await registry.get(path);
  expect(response.headers.get("content-type")).toBe("application/atom+xml; charset=utf-8");
  expect(listEventTypes(await response.text())).toEqual([]);
  const headers = { "if-none-match": response.headers.get("etag") };
  expect((await registry.get(path, headers)).status).toBe(304);
  await addListedHolder("future.example");
  expect(listEventTypes(await (await registry.get(path, headers)).text())).toEqual(["listed"]);
});

it("pages have 30 events, and a change is compared with an entry on the next page", async () => {
  const holder = await addListedHolder("busy.example", { operator: "Name 0" });
  for (let version = 1; version <= 30; version++) {
    holder.descriptor.operator.name = `Name ${version}`;
    await registry.callAdmin("recheck", [holder.host]);
  }
  const html = await getBody(`/registry/hosts/${holder.host}/changes`);
  expect(listMatches(html, /<del.*?>Name (\d+)/g)).toEqual(Array.from({ length: 30 }, (_, index) => `${29 - index}`));
  const [nextPagePath] = listMatches(html, /rel="next" href="(.*?)"/g);
  expect(listMatches(await getBody(nextPagePath), /<h3>(.*?)<\/h3>/g)).toEqual(["Listed"]);

  const [nextFeedPath] = listMatches(await getFeed(holder.host), /rel="next" href="https:\/\/list\.example(.*?)"/g);
  const lastFeed = await getBody(nextFeedPath);
  expect([listEventTypes(lastFeed), lastFeed.includes('rel="next"')]).toEqual([["listed"], false]);
});

it.each(["changes?before=-1", "changes.atom?before=1&before=2", "changes?before=1e30", "hosts/127.0.0.1/changes.atom"])(
  "answers 400 to %s",
  async (path) => expect((await registry.get(`/registry/${path}`)).status).toBe(400),
);
