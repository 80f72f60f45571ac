import { expect, it } from "vitest";
import { chromium } from "../../support/browser.ts";
import { runAction } from "../../support/desktop/client.ts";
import { QUERY, STATEMENT, startDesktopEnvironment } from "../../support/desktop/environment.ts";
import { answerWithText, blockToolCalls, clearFault, dropToolCalls } from "../../support/desktop/holder-faults.ts";
import { startInProcessApp } from "../../support/desktop/in-process-app.ts";
import { dispatchFocus, getButton, sendToHolder, useBrowser, waitForText } from "../../support/desktop/page.ts";
import { describeWith } from "../../support/prerequisites.ts";

describeWith({ chromium }, "the outcome of a prompt", () => {
  const openPage = useBrowser();

  async function openApp() {
    const app = await startInProcessApp();
    return { ...app, holder: app.holders[1], page: await openPage(app.url) };
  }

  it("says that nothing was sent after a cancel by either side, even just after the answer, or a quit", async () => {
    const { page, askAndSend, holders, holder, stopApp } = await openApp();
    const firstRequest = askAndSend();
    await page.getByRole("region").waitFor();
    firstRequest.cancel();
    await waitForText(page, "Your assistant took the request back");
    await getButton(page, "Done").click();

    const secondRequest = askAndSend({}, { beforeSend: () => secondRequest.cancel() });
    await sendToHolder(page, holder.host);
    await waitForText(page, "Your assistant took the request back");
    await getButton(page, "Done").click();

    askAndSend();
    await getButton(page, "Cancel").click();
    await waitForText(page, "You cancelled this request");
    await getButton(page, "Done").click();

    askAndSend();
    await page.getByRole("region").waitFor();
    await stopApp();
    await waitForText(page, "Nothing was sent from this window");
    expect(holders.flatMap((holder) => holder.getToolCalls())).toEqual([]);
  });

  it("says that the wish may have been sent if the app quits during a slow send", async () => {
    const { page, askAndSend, holder, stopApp } = await openApp();
    blockToolCalls(holder);
    askAndSend();
    await sendToHolder(page, holder.host);
    await expect.poll(holder.getToolCalls).toHaveLength(1);
    await waitForText(page, `Sending to ${holder.host}`);
    await stopApp();
    await waitForText(page, "The request may have been sent");
  });

  it("follows a rejection through a retry, consent, a reload, an unusable reply and a wish that the holder no longer has", async () => {
    const { page, askAndSend, holder } = await openApp();
    answerWithText(holder, "busy", { isError: true });
    askAndSend();
    await sendToHolder(page, holder.host);
    await waitForText(page, `${holder.host} turned the request down`);
    const unblockToolCalls = blockToolCalls(holder);
    await getButton(page, "Try again").click();
    await getButton(page, "1 · Sending").waitFor();
    unblockToolCalls();
    await waitForText(page, "One step is left");

    holder.recordConsent([...holder.intents.keys()][0]);
    await page.reload();
    await waitForText(page, "The portal is looking for offers");
    answerWithText(holder, "Lorem ipsum");
    await dispatchFocus(page);
    await waitForText(page, "no usable answer just now. Last known state: Active.");
    clearFault(holder);
    holder.intents.clear();
    await getButton(page, "Check again").click();
    await waitForText(page, "The portal no longer knows this request");
  });

  it("reports a repeat, and resends a deleted or unanswered wish only after a separate confirmation", async () => {
    const { page, url, askAndSend, sendWish, holder, getPublishedStatements } = await openApp();
    await sendWish(holder);
    askAndSend();
    await sendToHolder(page, holder.host);
    await waitForText(page, `You already sent this to ${holder.host}`);
    expect(getPublishedStatements().flat()).toHaveLength(1);
    const [{ id }] = (await runAction(url, "listWishes")).page.items;
    await runAction(url, "deleteWish", { id, withdraw: false });

    dropToolCalls(holder);
    for (const expectedTitle of [`No answer from ${holder.host}`, `Sent to ${holder.host}`]) {
      askAndSend();
      await page.getByLabel("www.autopriklad.example").check();
      expect(await page.getByRole("checkbox").count()).toBe(0);
      await page.getByRole("radio", { name: holder.host }).check();
      await waitForText(page, `You already sent this to ${holder.host}`);
      expect(await getButton(page, "Send to").isEnabled()).toBe(false);
      await page.getByLabel("Send it again anyway").check();
      await getButton(page, "Send to").click();
      await waitForText(page, expectedTitle);
      await getButton(page, "Done").click();
      clearFault(holder);
    }
    expect(getPublishedStatements().flat()).toHaveLength(3);
  });

  it("asks about a single holder too, and explains why nothing was sent after it withdrew its listing", async () => {
    const { page, askAndSend, holders, getPublishedStatements } = await openApp();
    askAndSend({ statement: "byt 2+kk Brno" }, { query: { country: "CZ", category: "property" } });
    await getButton(page, "Choose a portal first").waitFor();
    holders[2].withdraw();
    await sendToHolder(page, "byty.example");
    await waitForText(page, "no longer agrees with its listing");
    expect(getPublishedStatements().flat()).toEqual([]);
  });

  it("is shown in a window that the proxy serves itself, which closes with the proxy", async () => {
    const { spawnProxy, getOpenedUrls } = await startDesktopEnvironment();
    const proxy = await spawnProxy();
    const result = proxy.callTool("intent_search_offers", { ...QUERY, statement: STATEMENT });
    await expect.poll(getOpenedUrls).toHaveLength(1);
    const page = await openPage(getOpenedUrls()[0]);
    await sendToHolder(page, "bazar.example");
    await waitForText(page, "You chose bazar.example");
    expect((await result).isError).toBeFalsy();

    await proxy.callTool("intent_list_intents", { openWindow: true });
    await waitForText(page, "No requests yet");
    expect(getOpenedUrls()).toHaveLength(1);
    await proxy.client.close();
    await waitForText(page, "Isto has closed");
  });
});
