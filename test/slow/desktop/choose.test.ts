import { expect, it } from "vitest";
import { chromium } from "../../support/browser.ts";
import { STATEMENT } from "../../support/desktop/environment.ts";
import { startInProcessApp } from "../../support/desktop/in-process-app.ts";
import {
  expectAccessible,
  getButton,
  openView,
  sendToHolder,
  useBrowser,
  waitForText,
} from "../../support/desktop/page.ts";
import { describeWith } from "../../support/prerequisites.ts";

describeWith({ chromium }, "the Choose view", () => {
  const openPage = useBrowser();

  async function openApp({ extraHolderCount = 0, ...pageOptions } = {}) {
    const app = await startInProcessApp();
    const addEntry = (host, operator, observed = {}) =>
      app.entries.push(app.testNetwork.addHolder(host, { operator }).buildEntry(observed));
    for (let index = 1; index <= extraHolderCount; index++) addEntry(`portal-${index}.example`, `Portál č. ${index}`);
    const page = await openPage(app.url, pageOptions);
    await page.getByRole("heading", { level: 1 }).waitFor();
    return { ...app, page, addEntry };
  }

  it("§7.2: shows the wish and unselected rows, sends to the selected holder only, and links to its consent page", async () => {
    const { page, holders, getPublishedStatements, spawnProxy, stopApp } = await openApp();
    const fields = { niceToHave: "ťažné zariadenie", hiddenLimit: 14500.5, currency: "EUR", buyBy: "2099-03-01" };
    const result = (await spawnProxy()).publish({ ...fields, language: "sk" });
    expect(await page.getByRole("region").innerText()).toMatch(
      /Octavia.*ťažné zariadenie.*14,500\.5\sEUR.*March 1, 2099.*Only a portal that asks is told the language/s,
    );
    expect((await page.locator(".host").allInnerTexts()).sort()).toEqual(["bazar.example", "www.autopriklad.example"]);
    expect(await page.getByRole("radio", { checked: true }).count()).toBe(1);
    expect(await page.getByLabel("Just this time").isChecked()).toBe(true);
    await expectAccessible(page);
    expect(holders.flatMap((holder) => holder.receivedRequests)).toEqual([]);

    await sendToHolder(page, "bazar.example");
    const { consentUrl } = (await result).structuredContent;
    const link = page.getByRole("link", { name: "Confirm at bazar.example" });
    expect(await link.getAttribute("href")).toBe(consentUrl);
    expect(getPublishedStatements()).toEqual([[], [STATEMENT], []]);
    expect(holders[0].receivedRequests).toEqual([]);

    await stopApp();
    await page.getByRole("navigation").waitFor({ state: "detached" });
    expect(await link.isVisible()).toBe(true);
  });

  it("remembers “always”, says that it covers publishing on a search prompt, and undoes it in Settings", async () => {
    const { page, spawnProxy, askAndSend, getPublishedStatements } = await openApp();
    const { completion } = askAndSend({}, { purpose: "search" });
    await page.getByLabel("Always for Vehicles · Slovakia, also to send requests").check();
    await sendToHolder(page, "bazar.example");
    await waitForText(page, "You chose bazar.example");
    await completion;
    const proxy = await spawnProxy();
    await proxy.publish({ statement: "prvé" });
    await page.getByRole("link", { name: "undo “always”" }).click();
    await getButton(page, "Undo").click();
    await waitForText(page, "You are asked every time");

    const result = proxy.publish({ statement: "druhé" });
    await getButton(page, "Next request").click();
    await sendToHolder(page, "www.autopriklad.example");
    await result;
    expect(getPublishedStatements()).toEqual([["druhé"], ["prvé"], []]);
  });

  it("works with the keyboard alone, and ignores keys pressed as the prompt appears", async () => {
    const { page, askAndSend, holders, getPublishedStatements } = await openApp();
    askAndSend();
    await page.getByRole("region").waitFor();
    for (const key of ["Space", "Enter", "Tab", "ArrowDown"]) await page.keyboard.press(key);
    const host = await page.locator(".host").last().innerText();
    expect(getPublishedStatements().flat()).toEqual([]);
    for (const key of ["Tab", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
    await waitForText(page, `Sent to ${host}`);
    await page.keyboard.press("Tab");
    expect(await page.locator(":focus").innerText()).toContain(`Confirm at ${host}`);
    expect(getPublishedStatements()).toEqual(holders.map((holder) => (holder.host === host ? [STATEMENT] : [])));
  });

  it("ignores a click that began as the window was raised", async () => {
    const { page, askAndSend, getPublishedStatements } = await openApp();
    await page.clock.install();
    askAndSend();
    await page.getByLabel("bazar.example").check();
    const { x, y } = await getButton(page, "Send to").boundingBox();
    await page.clock.pauseAt(Date.now() + 60_000);

    await page.evaluate(() => document.dispatchEvent(new Event("visibilitychange")));
    await page.mouse.click(x + 10, y + 10);
    await page.mouse.down();
    await page.clock.runFor(5000);
    await page.mouse.up();
    await getButton(page, "Cancel").click();
    await waitForText(page, "You cancelled this request");
    expect(getPublishedStatements().flat()).toEqual([]);
  });

  it("marks ambiguous digits, and sends only after a separate confirmation", async () => {
    const { page, askAndSend, getPublishedStatements } = await openApp();
    const { completion } = askAndSend({ statement: "dom do 725 500 000 Kč" });
    expect(await page.locator("mark").innerText()).toBe("725 500 000");
    await page.getByLabel("bazar.example").check();
    await page.keyboard.press("Enter");
    const checkbox = page.getByLabel("725 500 000 is not a phone number");
    expect([await checkbox.isChecked(), await getButton(page, "Send to").isEnabled()]).toEqual([false, false]);
    await checkbox.check();
    await getButton(page, "Send to").click();
    await completion;
    expect(getPublishedStatements()).toEqual([[], ["dom do 725 500 000 Kč"], []]);
  });

  it("searches and counts 200 servers, warns of look-alikes, renders markup as text, and never hides a selected row", async () => {
    const { page, askAndSend, addEntry, getPublishedStatements } = await openApp({ extraHolderCount: 195 });
    addEntry("auta.bazar.example", "Bazár na rohu");
    addEntry("copy.example", "AUTO PRIKLAD", { checkedAt: "2020-01-01T00:00:00Z" });
    addEntry("markup.example", "<script>alert(1)</script>\u202e<b>");
    const { completion } = askAndSend();
    await waitForText(page, "<script>alert(1)</script><b>");
    expect(await page.locator(".list > *").count()).toBe(199);
    expect(await page.locator("label", { hasText: "copy.example" }).innerText()).toMatch(/Looks like.*over two days/s);

    const searchInput = page.getByPlaceholder("Search 200 portals");
    await searchInput.fill("BAZAR na");
    await waitForText(page, "Showing 2 of 200");
    await page.locator("summary").click();
    await page.getByLabel("https://bazar.example").check();
    await searchInput.press("Enter");
    await page.locator("summary").click();
    await getButton(page, "Choose a portal first").waitFor();
    await page.locator("summary").click();
    await page.getByLabel("https://bazar.example").check();

    await searchInput.fill("https://www.autopriklad.example/inzerat/1");
    await waitForText(page, "Showing 2 of 200");
    expect(await page.getByLabel("https://bazar.example").isChecked()).toBe(true);
    await page.getByLabel("www.autopriklad.example").press("Enter");
    await waitForText(page, "Showing 1 of 200");
    await getButton(page, "Send to www.autopriklad.example").click();
    await completion;
    expect(getPublishedStatements()).toEqual([[STATEMENT], [], []]);
  });

  it("pages after 250 rows in a stable order, and searches rows that are not displayed yet", async () => {
    const { page, askAndSend, entries } = await openApp({ extraHolderCount: 258 });
    askAndSend();
    await waitForText(page, "Showing 250 of 260");
    const listHosts = () => page.locator(".host").allTextContents();
    const firstPage = await listHosts();
    const { id: hiddenHost } = entries.findLast(({ id }) => !firstPage.includes(id));
    await page.getByRole("searchbox").fill(hiddenHost);
    await expect.poll(listHosts).toEqual([hiddenHost]);
    await page.getByRole("searchbox").clear();
    await page.getByText("Show more").click();
    await expect.poll(listHosts).toHaveLength(260);
    expect((await listHosts()).slice(0, 250)).toEqual(firstPage);
    expect(await page.getByText("Show more").count()).toBe(0);
  });

  it("keeps the focus, layout, selection and outcome when more prompts arrive, and labels each tab", async () => {
    const { page, askAndSend, getPublishedStatements } = await openApp({ extraHolderCount: 8 });
    const getTabs = () => page.getByRole("list", { name: "Questions" }).getByRole("button");
    askAndSend({ statement: "Škoda Octavia kombi do 9000" });
    await page.getByLabel("bazar.example").check();
    const searchInput = page.getByRole("searchbox");
    await searchInput.pressSequentially("baz");
    const searchBounds = await searchInput.boundingBox();
    const secondRequest = askAndSend({ statement: "Škoda Octavia kombi do 12000" });
    await getButton(page, "2 · Waiting").waitFor();
    await page.keyboard.type("ar");
    expect([await searchInput.inputValue(), await searchInput.boundingBox()]).toEqual(["bazar", searchBounds]);

    await getTabs().last().click();
    await getButton(page, "Choose a portal first").waitFor();
    await openView(page, "Settings");
    await openView(page, "Choose");
    await getTabs().first().click();
    await getButton(page, "Send to bazar.example").click();
    await waitForText(page, "Sent to bazar.example");
    secondRequest.cancel();
    askAndSend({ statement: "Byt" });
    await expect
      .poll(() => getTabs().allTextContents())
      .toEqual(
        [/^1 · Sent …do 9000/, /^2 · Taken back …do 12000/, /^3 · Waiting Byt/].map((label) =>
          expect.stringMatching(label),
        ),
      );
    expect(await page.getByRole("heading").innerText()).toBe("Sent to bazar.example");
    expect(getPublishedStatements().flat()).toHaveLength(1);
  });

  it("shows a complete wish and the first holder at 360×640 in Slovak", async () => {
    const { page, askAndSend } = await openApp({ extraHolderCount: 8, width: 360, height: 640, locale: "sk-SK" });
    askAndSend({
      niceToHave: "ťažné zariadenie, servisná knižka",
      hiddenLimit: 14500,
      currency: "EUR",
      buyBy: "2099-03-01",
      language: "sk",
    });
    const { y, height } = await page.locator(".operator").first().boundingBox();
    expect(y + height).toBeLessThan((await page.locator(".action-bar").boundingBox()).y);
    expect(await page.getAttribute("html", "lang")).toBe("sk");
  });
});
