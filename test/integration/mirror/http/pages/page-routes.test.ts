import { afterAll, describe, expect, it, onTestFinished } from "vitest";
import { z } from "zod";
import { validate as isValidHostStatus } from "../../../../../schemas/json/generated/host-status.ts";
import { MINUTE } from "../../../../../schemas/rules/limits.ts";
import { LONG_HOST, startPagesFixture } from "../../../../support/mirror/pages-fixture.ts";
import { startRegistryApp } from "../../../../support/registry-server.ts";
import { startTestNetwork, TERMS } from "../../../../support/test-network.ts";

const { testNetwork, reference, mirror, holders, stop } = await startPagesFixture();
const { carHolder, propertyHolder, failingHolder, partlyFailingHolder } = holders;
afterAll(stop);

const getHtml = async (server, path) => (await server.get(path)).text();
const extractText = (html) =>
  html
    .slice(html.indexOf("<main"))
    .replace(/<[^>]+>/g, " ")
    .replace(/\s+/g, " ");
const getHostText = async (server, host) => extractText(await getHtml(server, `/registry/hosts/${host}`));
const getHostStatus = async (host) => (await reference.get(`/registry/v0/hosts/${host}`)).json();
const getListedHosts = async (path) =>
  [...(await getHtml(reference, path)).matchAll(/hosts\/([^"]+)"/g)].map(([, host]) => host);

async function submitForm(host) {
  const response = await fetch(`${reference.url}/registry/get-listed`, {
    method: "POST",
    body: new URLSearchParams({ host }),
  });
  const html = await response.text();
  return { status: response.status, html, text: extractText(html) };
}

/** Delays the holder's responses until `release` is called. `started` resolves at its first request. */
function delayResponses(holder) {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const started = new Promise((resolve) => {
    holder.intercept = (_request, _response, respond) => {
      resolve();
      return released.then(respond);
    };
  });
  return { started, release };
}

describe("the pages over HTTP", () => {
  it("§3: the list is in the order of the ids, and says that this is no ranking", async () => {
    expect(await getListedHosts("/registry/")).toEqual(await reference.getHosts());
    expect(await getHtml(reference, "/registry/")).toContain("no ranking");
  });

  it.each([
    ["country=cz", [propertyHolder.host, LONG_HOST]],
    ["country=CZ&category=Property&language=&status=", [propertyHolder.host]],
    ["language=EN-gb", [carHolder.host]],
    ["status=non-conformant", [failingHolder.host]],
    ["q=+PRIKLAD+", [carHolder.host]],
    ["q=https://WWW.cars.example/about", [carHolder.host]],
    ["country=XX", []],
    ["country=CZ&country=SK&page=-3&q=%zz%00", []],
  ])("?%s selects the expected hosts", async (query, expected) => {
    expect(await getListedHosts(`/registry/?${query}`)).toEqual(expected);
  });

  it("every page has a restrictive CSP, including error pages, and a trailing slash is ignored", async () => {
    const existingPaths = [
      "",
      "checks",
      "get-listed",
      "terms",
      "terms/",
      "checks/",
      "get-listed/",
      "hosts/flats.example/",
      "hosts/WWW.Cars.Example.",
    ];
    for (const path of [...existingPaths, "verdicts", "hosts/nobody.example", "hosts/%3Cb%3E", "hosts/a/b"]) {
      const { status, headers } = await reference.get(`/registry/${path}`);
      expect([path, status]).toEqual([path, existingPaths.includes(path) ? 200 : 404]);
      expect(headers.get("content-security-policy")).toMatch(/^default-src 'none'; style-src 'sha256-[^']+'; form/);
    }
  });

  it("the root redirects to the list", async () => {
    expect((await reference.get("/?q=cars")).url).toBe(`${reference.url}/registry/?q=cars`);
    expect(await getHtml(reference, "/registry")).toContain("<h1>Holders</h1>");
  });

  it("§5: the user agent is explained, with a contact address", async () => {
    const page = await getHtml(reference, "/registry/checks");
    expect(page).toContain(`IstoIntentsRegistry/0.2 (+${reference.url}/registry/)`);
    expect(page).toContain("every 6 hours");
    expect(page).toContain('Example Association (<a href="mailto:info@association.example">');
  });

  it("§4: the terms are the operator's own text, or the address that descriptors must name", async () => {
    expect(await getHtml(mirror, "/registry/terms")).toMatch(
      />Our &lt;own> terms\.<\/p><p[^>]*>The second paragraph\.</,
    );
    expect(await getHtml(reference, "/registry/terms")).toContain(`href="${TERMS}"`);
  });

  it("a mirror refers submitters to its upstream", async () => {
    const page = await getHtml(mirror, "/registry/get-listed");
    expect(page).toContain("takes no new hosts");
    expect(page).not.toContain("<form");
  });

  it("a mirror says why it has no list yet", async () => {
    const newMirror = await startRegistryApp(testNetwork, [
      "--upstream",
      await testNetwork.serveHttp((_request, response) => response.destroy()),
    ]);
    expect(await getHtml(newMirror, "/registry/")).toContain("There is no list yet. This mirror");
    await newMirror.stop();
  });
});

describe("errors", () => {
  it.each([
    ["/nothing", 404],
    ["/registry/v0/submit", 404],
    ["/snapshots/%zz", 400],
  ])("%s is a page for a browser and JSON for other clients", async (path, status) => {
    const pageResponse = await reference.get(path, { accept: "text/html,*/*;q=0.8" });
    expect([pageResponse.status, await pageResponse.text()]).toEqual([
      status,
      expect.stringContaining("Show all holders"),
    ]);
    const apiResponse = await reference.get(path);
    expect([apiResponse.status, await apiResponse.json()]).toEqual([status, { error: expect.any(String) }]);
  });

  it("the form's advice for an invalid host does not describe the JSON API", async () => {
    const { status, text } = await submitForm("not a host");
    expect([status, text]).toEqual([400, expect.stringContaining("Type your site's domain name")]);
    expect(text).not.toContain("JSON");
  });
});

describe("the submission form", () => {
  it("a second submission joins the running check, while the JSON API answers 429", async () => {
    const holder = testNetwork.addHolder("double-click.example");
    const { started, release } = delayResponses(holder);
    const firstSubmission = submitForm(holder.host);
    await started;
    const secondSubmission = submitForm(holder.host);
    expect((await reference.submit(holder.host)).status).toBe(429);
    release();
    for (const { status, text } of await Promise.all([firstSubmission, secondSubmission])) {
      expect([status, text]).toEqual([200, expect.stringContaining("is in the registry")]);
    }
    expect(holder.receivedRequests.filter(({ path }) => path.includes("isto-intents.json"))).toHaveLength(1);
  });

  it("a repeated submission shows the last result and when the next check is possible", async () => {
    testNetwork.addHolder("repeat.example", { fields: { phone: z.string() } });
    expect((await submitForm("repeat.example")).status).toBe(422);
    const { status, text } = await submitForm("repeat.example");
    expect([status, text]).toEqual([429, expect.stringMatching(/result of the check at .*phone.*again in 10 min/)]);
  });

  it("reports an invalid country, the wrong terms and a contact field together, with the server's URL", async () => {
    const holder = testNetwork.addHolder("three-problems.example", {
      terms: "https://elsewhere.example/terms",
      fields: { email: z.string() },
    });
    holder.descriptor.servers[0].countries = ["Slovakia"];
    const { text } = await submitForm(holder.host);
    for (const expected of ["countries", "registry.terms", "email", `Server: ${holder.url}`])
      expect(text).toContain(expected);
  });

  it("a resubmission is not shown as a success if the only server fails, and says if no check ran", async () => {
    const holder = testNetwork.addHolder("regressed.example");
    expect((await submitForm(holder.host)).html).toContain("notice success");
    expect((await submitForm(holder.host)).text).toMatch(/result of the check at .*Next check: about/);
    holder.profile.fields = { email: z.string() };
    reference.clock.advance(11 * MINUTE);
    const { html, text } = await submitForm(holder.host);
    expect(text).toMatch(/Listed, but failing .*non-conformant .*Next check: .*email/);
    expect(html).not.toContain("notice success");
  });
});

describe("a host's status", () => {
  it("is listed, with a warning color and a mixed day if one of two servers is down", async () => {
    const status = await getHostStatus(partlyFailingHolder.host);
    expect(isValidHostStatus(status)).toBe(true);
    expect(status).toMatchObject({
      state: "listed",
      since: expect.any(String),
      nextCheckAt: expect.any(String),
      servers: [{ status: "active" }, { status: "unreachable" }, { status: "unchecked" }],
      problems: [{ serverUrl: `https://down.${partlyFailingHolder.host}/mcp` }],
    });
    const html = await getHtml(reference, `/registry/hosts/${partlyFailingHolder.host}`);
    expect(html).toMatch(/notice warning.*day partly failed/s);
  });

  it("is failing, with the time, the reason and the problem", async () => {
    expect(await getHostStatus(failingHolder.host)).toMatchObject({
      state: "failing",
      since: expect.any(String),
      reason: expect.stringContaining("contact"),
      problems: [{ message: expect.stringContaining("email") }],
    });
    expect(await getHostText(reference, failingHolder.host)).toMatch(/Listed, but failing since \d{4}-/);
  });

  it("has the check's warnings, which do not affect the listing", async () => {
    const holder = testNetwork.addHolder("warned.example", { fields: { buyerEmail: z.string() } });
    await reference.submit(holder.host);
    const { state, warnings } = await getHostStatus(holder.host);
    expect([state, JSON.stringify(warnings)]).toEqual(["listed", expect.stringContaining("buyerEmail")]);
    expect(await getHostText(reference, holder.host)).toMatch(/Warnings .*buyerEmail/);
  });

  it("is withdrawn until the host is listed again", async () => {
    const holder = testNetwork.addHolder("leaving.example");
    await reference.submit(holder.host);
    holder.withdraw();
    await reference.callAdmin("recheck", [holder.host]);
    expect(await getHostStatus(holder.host)).toMatchObject({
      state: "withdrawn",
      since: expect.any(String),
      servers: [],
    });
    expect(await getHostText(reference, holder.host)).toMatch(/Withdrawn since \d{4}-/);
    holder.descriptor.registry.listing = "requested";
    await reference.callAdmin("import", [holder.host]);
    expect((await getHostStatus(holder.host)).state).toBe("listed");
  });

  it.each([
    ["fraud", "fraud", "fraudulent"],
    [undefined, "unspecified", "published no reason"],
  ])("is removed with --class %s, and never has the private reason", async (option, removalClass, expectedText) => {
    const { host } = testNetwork.addHolder(`www.${removalClass}.example`);
    await reference.submit(host);
    await reference.callAdmin("block", [`${removalClass}.example`], {
      options: { class: option },
      reason: "police file 17",
    });
    const [status, text] = [await getHostStatus(host), await getHostText(reference, host)];
    expect(status).toMatchObject({ state: "removed", removalClass, since: expect.any(String) });
    expect(text).toMatch(new RegExp(`Removed since .*${expectedText}`));
    expect(JSON.stringify(status) + text).not.toContain("police");
  });

  it("is unknown for any other host, and readable from other origins", async () => {
    const response = await reference.get("/registry/v0/hosts/nobody.example");
    expect([response.headers.get("access-control-allow-origin"), (await response.json()).state]).toEqual([
      "*",
      "unknown",
    ]);
    expect((await reference.get("/registry/v0/hosts/127.0.0.1")).status).toBe(400);
  });

  it("says when the registry suspects an outage of its own network", async () => {
    const isolatedNetwork = await startTestNetwork();
    const app = await startRegistryApp(isolatedNetwork);
    onTestFinished(app.stop);
    for (const name of ["a", "b", "c"]) await app.submit(isolatedNetwork.addHolder(`${name}.example`).host);
    await isolatedNetwork.close();
    await app.callAdmin("recheck", ["a.example"]);
    expect((await (await app.get("/registry/v0/hosts/a.example")).json()).outageSuspected).toBe(true);
    for (const path of ["/registry/", "/registry/hosts/a.example"]) {
      expect(await getHtml(app, path)).toContain("our own network may be down");
    }
  });
});

describe("a mirror's verdicts", () => {
  it.each(["verdicts?q=flats", `hosts/${propertyHolder.host}`])(
    "%s shows an explained difference neutrally",
    async (path) => {
      const { reason } = await mirror.getVerdict(propertyHolder.host);
      const html = await getHtml(mirror, `/registry/${path}`);
      expect(reason).toMatch(/bot wall/);
      expect(html).toMatch(/badge neutral">differs<.*bot wall/s);
      expect(html).toMatch(/What we compare: .*tools/);
    },
  );

  it("shows an unexplained difference as an error, with every differing item", async () => {
    const html = await getHtml(mirror, `/registry/hosts/${LONG_HOST}`);
    expect(html).toContain('badge error">differs<');
    expect(extractText(html)).toMatch(/Only upstream has urn:example:forged Only we saw urn:example:x+11 /);
  });
});
