import { afterAll, beforeAll, expect, it } from "vitest";
import { z } from "zod";
import { chromium, findAxeViolations, launchBrowser, openPage } from "../../../support/browser.ts";
import { expectAccessiblePages } from "../../../support/mirror/expect-accessible-pages.ts";
import { MARKUP, startPagesFixture } from "../../../support/mirror/pages-fixture.ts";
import { describeWith } from "../../../support/prerequisites.ts";

const { testNetwork, reference, mirror, holders, stop } = await startPagesFixture();
const { carHolder, markupHolder, failingHolder } = holders;
afterAll(stop);

describeWith({ chromium }, "the pages in Chromium", () => {
  let browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser.close());

  const openWithoutScripts = (url) => openPage(browser, url, { javaScriptEnabled: false });

  it("filters the list and opens a host, with JavaScript disabled", async () => {
    const page = await openWithoutScripts(reference.url);
    await page.getByLabel("Country").selectOption({ label: "Slovakia" });
    await page.getByLabel("Status").selectOption("non-conformant");
    await page.getByRole("button", { name: "Filter" }).click();
    await page.waitForURL(/status=/);
    expect(await page.locator(".rows h2").allTextContents()).toEqual([failingHolder.host]);
    expect(await page.getByLabel("Country").inputValue()).toBe("SK");

    await page.getByRole("link", { name: failingHolder.host }).click();
    expect(await page.locator("section .notice.error").innerText()).toMatch(/email.*Fix: .*§5\.3/s);
    expect(await page.locator(".strip span").count()).toBe(30);
    expect(await page.getByRole("img").getAttribute("aria-label")).toMatch(/failed$/);
  });

  it("§3: keeps declared and observed apart", async () => {
    const page = await openWithoutScripts(`${reference.url}/registry/hosts/${carHolder.host}`);
    const [declared, observed] = await page.locator(".two-columns section").allInnerTexts();
    expect(declared).toMatch(/^Declared.*https:\/\/www\.cars\.example\/mcp.*Slovakia/s);
    expect(declared).not.toContain("active");
    expect(observed).toMatch(/^Observed.*active.*intent_publish_intent/s);
  });

  it("§4: the form lists a host, and gives each problem with its fix", async () => {
    const page = await openWithoutScripts(`${reference.url}/registry/get-listed`);
    const submitHost = async (text) => {
      await page.getByLabel("Your host").fill(text);
      const [response] = await Promise.all([
        page.waitForResponse(/get-listed/),
        page.waitForEvent("load"),
        page.getByRole("button").click(),
      ]);
      return [response.status(), await page.locator("main").innerText()];
    };
    testNetwork.addHolder("contact-field.example", { fields: { phone: z.string() } });
    testNetwork.addHolder("xn--prklad-4va.example");
    expect(await submitHost(MARKUP)).toEqual([400, expect.stringContaining("<script>alert(1)</script>")]);
    expect(await page.getByLabel("Your host").inputValue()).toBe(MARKUP);
    expect(await submitHost("contact-field.example")).toEqual([422, expect.stringMatching(/phone.*Fix: /s)]);
    expect(await submitHost("contact-field.example")).toEqual([429, expect.stringContaining("again in 10 min")]);
    expect(await submitHost(" https://Príklad.example/ ")).toEqual([
      200,
      expect.stringContaining("is in the registry"),
    ]);
    expect(await reference.getHosts()).toContain("xn--prklad-4va.example");
  });

  it("the form shows progress during the check, and a double click still lists the host", async () => {
    const holder = testNetwork.addHolder("slow.example");
    const page = await openPage(browser, `${reference.url}/registry/get-listed`, { width: 360 });
    expect(await page.getByRole("progressbar").isVisible()).toBe(false);
    let releaseHolder;
    const released = new Promise((resolve) => (releaseHolder = resolve));
    const checkStarted = new Promise((resolve) => {
      holder.intercept = (_request, _response, respond) => {
        resolve();
        return released.then(respond);
      };
    });
    await page.getByLabel("Your host").fill(holder.host);
    // Playwright cannot query a page during a navigation, so the page reports through the console.
    const progressMessage = page.waitForEvent("console");
    await page.evaluate(`{
      const button = document.querySelector("button");
      setTimeout(() => button.click(), 100);
      button.click();
      console.log(document.querySelector("[role=status]").innerText);
    }`);
    expect((await progressMessage).text()).toContain("Checking your host");
    await checkStarted;
    releaseHolder();
    await page.getByText("is in the registry").waitFor();
    expect([await findAxeViolations(page), page.errors]).toEqual([[], []]);
  });

  it("the skip link is the first tab stop, and moves the focus to the content", async () => {
    const page = await openPage(browser, `${reference.url}/registry/`);
    await page.keyboard.press("Tab");
    expect((await page.getByRole("link", { name: "Skip to content" }).boundingBox()).y).toBeGreaterThanOrEqual(0);
    await page.keyboard.press("Enter");
    expect(await page.evaluate("document.activeElement.tagName")).toBe("MAIN");
  });

  it("shows upstream's value beside the observed one on a mirror", async () => {
    const page = await openWithoutScripts(`${mirror.url}/registry/verdicts?q=cars`);
    const expectedCells = ["operator.name", "<b>Someone else</b>", "Auto Príklad s. r. o."];
    expect(await page.locator(".rows > li:first-child .difference :is(h3, dd)").allTextContents()).toEqual(
      expectedCells,
    );
    await page.getByRole("link", { name: carHolder.host }).click();
    await page.waitForURL(/hosts/);
    expect(await page.locator(".card .difference :is(h3, dd)").allTextContents()).toEqual(expectedCells);
    const verdictEvent = page.locator(".timeline > li", { hasText: "Verdict: differs" });
    expect(await verdictEvent.locator(".difference :is(h3, dd)").allTextContents()).toEqual(expectedCells);
  });

  it("an operator's markup, escapes and overrides stay plain text", async () => {
    for (const path of ["?q=markup", `hosts/${markupHolder.host}`]) {
      const page = await openPage(browser, `${reference.url}/registry/${path}`);
      expect(await page.locator("bdi").first().textContent()).toBe(`${MARKUP}[31m`);
      expect(await page.locator("script, img, b").count()).toBe(0);
    }
  });

  it("the feeds are well-formed XML, in which an operator's markup and non-XML characters stay text", async () => {
    const holder = testNetwork.addHolder("feed.example", { operator: "Plain" });
    await reference.submit(holder.host);
    holder.descriptor.operator.name = `${MARKUP} ]]> &amp; \uffff`;
    await reference.callAdmin("recheck", [holder.host]);
    const page = await openPage(browser, `${reference.url}/registry/changes`);
    expect(await page.locator("script, img, b").count()).toBe(0);
    for (const path of ["changes.atom", `hosts/${holder.host}/changes.atom`]) {
      const xml = await (await reference.get(`/registry/${path}`)).text();
      const parsed = await page.evaluate(`{
        const feed = new DOMParser().parseFromString(${JSON.stringify(xml)}, "application/xml");
        const content = new DOMParser().parseFromString(feed.querySelector("content").textContent, "text/html");
        [feed.querySelector("parsererror"), feed.documentElement.namespaceURI, content.querySelector("ins").textContent];
      }`);
      expect(parsed).toEqual([null, "http://www.w3.org/2005/Atom", `${MARKUP} ]]> &amp; \ufffd`]);
    }
  });

  it("at 360 px in the light scheme, axe reports nothing and nothing overflows", () =>
    expectAccessiblePages(browser, { reference, mirror, holders }, { width: 360, colorScheme: "light" }));
});
