import { expect, it } from "vitest";
import { chromium } from "../../support/browser.ts";
import { runAction } from "../../support/desktop/client.ts";
import { STATEMENT } from "../../support/desktop/environment.ts";
import { answerWithText, blockToolCalls, clearFault, setIntentStatus } from "../../support/desktop/holder-faults.ts";
import { startInProcessApp } from "../../support/desktop/in-process-app.ts";
import {
  dispatchFocus,
  expectAccessible,
  getButton,
  getHolderInput,
  getIntentRow,
  listStatusBadges,
  openView,
  sendToHolder,
  useBrowser,
  waitForText,
} from "../../support/desktop/page.ts";
import { describeWith } from "../../support/prerequisites.ts";

describeWith({ chromium }, "a wish at several holders", () => {
  const openPage = useBrowser();
  const listStatuses = (holder) => [...holder.intents.values()].map(({ status }) => status);

  it("goes to at most five holders, and a slow, a down and a malformed one do not delay the others", async () => {
    const { url, askAndSend, addHolders, testNetwork } = await startInProcessApp();
    const holders = addHolders([
      "a-ok.example",
      "b-slow.example",
      "c-down.example",
      "d-prose.example",
      "e-error.example",
    ]);
    const [healthyHolder, slowHolder, unreachableHolder, malformedHolder, rejectingHolder] = holders;
    const unblockToolCalls = blockToolCalls(slowHolder);
    testNetwork.removeSite(unreachableHolder.host);
    answerWithText(malformedHolder, "Lorem ipsum");
    answerWithText(rejectingHolder, "busy", { isError: true });
    const page = await openPage(url);
    askAndSend({}, { multiple: true });
    for (const { host } of holders) await page.getByRole("checkbox", { name: host }).check();
    expect(await getHolderInput(page, "bazar.example").isDisabled()).toBe(true);
    await page.getByLabel("Always for").check();
    await getButton(page, "Send to 5 portals").click();
    await expect
      .poll(() => listStatusBadges(page))
      .toEqual(["Needs your consent", "Sending", "Not sent", "Not confirmed", "Turned down"]);
    await page.getByRole("link", { name: `Confirm at ${healthyHolder.host}` }).waitFor();

    unblockToolCalls();
    await waitForText(page, "Sent to 2 of 5 portals");
    unreachableHolder.restart();
    await getButton(getIntentRow(page, unreachableHolder.host), "Try again").click();
    await waitForText(page, "Sent to 3 of 5 portals");
    await expectAccessible(page);
    await openView(page, "My requests");
    await page.getByRole("heading", { name: STATEMENT }).waitFor();
    expect([await page.locator(".card").count(), await page.locator(".intent-row").count()]).toEqual([1, 5]);
    await openView(page, "Settings");
    await waitForText(page, "Remembered choices");
    expect(await page.locator(".host").allInnerTexts()).toEqual(holders.map(({ host }) => host));
  });

  it("is edited, and each old copy is withdrawn only when its replacement is active", async () => {
    const { url, holders, sendWish } = await startInProcessApp();
    const [firstHolder, secondHolder] = holders;
    await sendWish([firstHolder, secondHolder], { hiddenLimit: 14500.5, currency: "EUR" });
    for (const holder of holders) setIntentStatus(holder, "active");
    const page = await openPage(`${url}#requests`);
    await getButton(page, "Edit").click();
    await page.getByLabel("What are you looking for?").fill("Fabia, volajte 0900 123 456");
    await getButton(page, "Review and send").click();
    await waitForText(page, "Leave out the phone number");
    await page.getByLabel("What are you looking for?").fill("Fabia");
    await getButton(page, "Review and send").click();
    expect(await page.getByRole("region").innerText()).toMatch(/Fabia.*14,500\.5\sEUR/s);
    answerWithText(secondHolder, "busy", { isError: true });
    await getButton(page, "Send to the same portals").click();
    await waitForText(page, "Sent to 1 of 2 portals");
    expect([firstHolder, secondHolder].map(listStatuses)).toEqual([["active", "awaiting_consent"], ["active"]]);

    setIntentStatus(firstHolder, "active");
    await dispatchFocus(page);
    await expect
      .poll(() => [firstHolder, secondHolder].map(listStatuses))
      .toEqual([["withdrawn", "active"], ["active"]]);
    clearFault(secondHolder);
    await getButton(page, "Try again").click();
    await waitForText(page, "Sent to 2 of 2 portals");
    await openView(page, "My requests");
    await waitForText(page, "You edited this request");
    setIntentStatus(secondHolder, "active");
    await dispatchFocus(page);
    await expect.poll(() => listStatuses(secondHolder)).toEqual(["withdrawn", "active"]);
  });

  it("is renewed with one click where it expired, even if one holder is down", async () => {
    const { url, holders, sendWish, testNetwork } = await startInProcessApp();
    const [healthyHolder, unreachableHolder] = holders;
    await sendWish([healthyHolder, unreachableHolder]);
    for (const holder of holders) setIntentStatus(holder, "expired");
    const page = await openPage(`${url}#requests`);
    await expect.poll(() => listStatusBadges(page)).toEqual(["Expired", "Expired"]);
    testNetwork.removeSite(unreachableHolder.host);
    await getButton(page, "Renew").dblclick();
    await expect.poll(() => listStatusBadges(page)).toEqual(["Not sent", "Needs your consent"]);
    expect(listStatuses(healthyHolder)).toEqual(["expired", "awaiting_consent"]);
  });

  it("is withdrawn on deletion, and stays saved for a holder that does not confirm the withdrawal", async () => {
    const { url, holders, sendWish } = await startInProcessApp();
    const [healthyHolder, malformedHolder] = holders;
    await sendWish([healthyHolder, malformedHolder]);
    answerWithText(malformedHolder, "Lorem ipsum");
    const page = await openPage(`${url}#requests`);
    await getButton(page, "Delete from this computer").click();
    await getButton(page, "Withdraw and delete").click();
    await waitForText(page, `That didn’t work for ${malformedHolder.host}`);
    await expect.poll(() => page.locator(".host").allInnerTexts()).toEqual([malformedHolder.host]);
    await getButton(page, "Delete from this computer").click();
    await getButton(page, "Delete without withdrawing").click();
    await waitForText(page, "No requests yet");
    expect([healthyHolder, malformedHolder].map(listStatuses)).toEqual([["withdrawn"], ["awaiting_consent"]]);
  });

  it("is deferred after a miss, and sent only when a holder is listed and the person selects it", async () => {
    const { url, addHolders, notifications, resolver } = await startInProcessApp({ pollIntervalMs: 100 });
    const page = await openPage(`${url}#browse`);
    await page.getByLabel("Country").selectOption("Slovakia");
    await page.getByLabel("Category").selectOption("Property");
    await page.getByLabel("What are you looking for?").fill("byt v Žiline");
    await getButton(page, "Keep on this computer").click();
    await waitForText(page, "Waiting for a portal");

    const [holder] = addHolders(["domy.example"], { categories: ["property"] });
    await runAction(url, "refreshRegistries");
    await page.getByRole("link", { name: "My requests 1" }).waitFor();
    await getButton(page, "Choose a portal").click();
    await getButton(page, "Cancel").click();
    await waitForText(page, "your saved request is unchanged");
    expect([notifications, holder.receivedRequests]).toEqual([["holder-listed"], []]);
    await openView(page, "My requests");
    await getButton(page, "Choose a portal").click();
    await sendToHolder(page, holder.host);
    await waitForText(page, `Sent to ${holder.host}`);
    await expect.poll(() => page.title()).toBe("Choose · Isto");
    expect(await resolver.listDeferredWishes()).toEqual([]);
  });
});
