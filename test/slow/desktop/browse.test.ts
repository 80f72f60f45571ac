import { expect, it } from "vitest";
import { chromium } from "../../support/browser.ts";
import { runAction } from "../../support/desktop/client.ts";
import { blockToolCalls, clearFault, dropToolCalls } from "../../support/desktop/holder-faults.ts";
import { startInProcessApp } from "../../support/desktop/in-process-app.ts";
import { expectAccessible, getButton, sendToHolder, useBrowser, waitForText } from "../../support/desktop/page.ts";
import { describeWith } from "../../support/prerequisites.ts";

describeWith({ chromium }, "the Browse view", () => {
  const openPage = useBrowser();

  async function openBrowse(country = "Slovakia", category = "Vehicles") {
    const app = await startInProcessApp();
    const page = await openPage(`${app.url}#browse`);
    await page.getByLabel("Country").selectOption(country);
    await page.getByLabel("Category").selectOption(category);
    return { ...app, page, holder: app.holders[0], statement: page.getByLabel("What are you looking for?") };
  }

  it("filters holders, refuses contact data and an invalid limit, and sends the displayed values once", async () => {
    const { page, holders, holder, statement } = await openBrowse("Slovakia", "Property");
    await waitForText(page, "No portal serves this yet");
    await page.getByLabel("Category").selectOption("Vehicles");
    await page.getByLabel("Language").selectOption("English");
    await expect.poll(() => page.locator(".host").allInnerTexts()).toEqual([holder.host]);

    await statement.fill("kombi do 9000 €, volajte 0900 123 456");
    await page.getByText("Add a price limit").click();
    await page.getByLabel("Price limit").fill("lacno");
    await page.getByText("Add a price limit").click();
    await sendToHolder(page, holder.host);
    await waitForText(page, "Write one amount");
    await page.getByLabel("Price limit").fill("15.000");
    await waitForText(page, /15,000\sEUR/);
    await getButton(page, "Send to").click();
    await waitForText(page, "Leave out the phone number");
    await expectAccessible(page);
    expect(holder.receivedRequests).toEqual([]);

    await statement.fill("kombi");
    await getButton(page, "Send to").dblclick();
    await page.getByRole("link", { name: `Confirm at ${holder.host}` }).waitFor();
    expect(
      holders.map(({ getToolCalls }) => getToolCalls().filter(({ name }) => name === "intent_publish_intent")),
    ).toMatchObject([[{ arguments: { statement: "kombi", hiddenLimitEur: 15000 } }], [], []]);
  });

  it("requires each confirmation, resets it after an edit, and reports a repeat", async () => {
    const { page, holder, statement, getPublishedStatements } = await openBrowse();
    const sendButton = getButton(page, "Send to");
    await statement.fill("dom do 724 500 000 Kč");
    await sendToHolder(page, holder.host);
    await page.getByLabel("724 500 000 is not a phone number").check();
    await statement.fill("dom do 725 500 000 Kč");
    await sendButton.click();
    expect(await page.locator("mark").innerText()).toBe("725 500 000");
    expect([await sendButton.isEnabled(), holder.receivedRequests]).toEqual([false, []]);
    await page.getByLabel("is not a phone number").check();
    await sendButton.click();
    await getButton(page, "Done").click();

    dropToolCalls(holder);
    for (const expectedTitle of ["No answer from", "Sent to", "You already sent this"]) {
      await statement.fill("kombi");
      await sendToHolder(page, holder.host);
      if (expectedTitle === "Sent to") {
        await page.getByLabel("Send it again anyway").check();
        await sendButton.click();
      }
      await page.getByRole("heading", { name: expectedTitle }).waitFor();
      await getButton(page, "Done").click();
      clearFault(holder);
    }
    expect(getPublishedStatements()[0]).toEqual(["dom do 725 500 000 Kč", "kombi", "kombi"]);
  });

  it("keeps the draft across a reload, an unreachable holder and a slow send", async () => {
    const { page, holder, statement, testNetwork, getPublishedStatements } = await openBrowse();
    await statement.fill("kombi");
    await page.reload();
    testNetwork.removeSite(holder.host);
    await sendToHolder(page, holder.host);
    await waitForText(page, "The portal can’t be reached");

    holder.restart();
    const unblockToolCalls = blockToolCalls(holder);
    await getButton(page, "Send to").click();
    await expect.poll(getPublishedStatements).toEqual([["kombi"], [], []]);
    await statement.fill("dodávka");
    unblockToolCalls();
    await getButton(page, "Done").click();
    expect(await statement.inputValue()).toBe("dodávka");
  });

  it("lists no holder of the previous country while the registry is unresponsive, and keeps the limit's currency", async () => {
    const { page, url, testNetwork, registry } = await openBrowse("Czechia", "Property");
    await page.getByText("Add a price limit").click();
    await page.getByLabel("Price limit").fill("300 000");
    const blockedResponses = [];
    const registries = [`${await testNetwork.serveHttp((_request, response) => blockedResponses.push(response))}/`];
    await runAction(url, "saveRegistries", { registries, quorum: 1, ignoreUnreadable: true });
    await page.getByLabel("Country").selectOption("Slovakia");
    await page.getByLabel("Category").selectOption("Vehicles");
    await expect.poll(() => blockedResponses).toHaveLength(1);
    expect(await page.locator(".host, button[type=submit]").count()).toBe(0);

    blockedResponses[0]
      .writeHead(200, { "content-type": "application/json" })
      .end(await (await fetch(registry.url)).text());
    await waitForText(page, "bazar.example");
    await waitForText(page, /300,000\sCZK/);
  });

  it("still displays a language filter that the registry no longer offers", async () => {
    const { page, url, entries } = await openBrowse();
    await page.getByLabel("Language").selectOption("English");
    entries.shift();
    await runAction(url, "refreshRegistries");
    await page.reload();
    await waitForText(page, "No portal serves this yet");
    expect(await page.getByLabel("Language").locator(":checked").innerText()).toBe("English");
  });
});
