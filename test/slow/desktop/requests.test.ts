import { expect, it } from "vitest";
import { sendJson } from "../../../sandbox/loopback.ts";
import { CONSENT_LINK_TOOLS } from "../../../schemas/rules/protocol.ts";
import { chromium } from "../../support/browser.ts";
import { answerWithText, blockToolCalls, clearFault } from "../../support/desktop/holder-faults.ts";
import { startInProcessApp } from "../../support/desktop/in-process-app.ts";
import {
  dispatchFocus,
  expectAccessible,
  getButton,
  openView,
  useBrowser,
  waitForText,
} from "../../support/desktop/page.ts";
import { describeWith } from "../../support/prerequisites.ts";

describeWith({ chromium }, "the My requests view", () => {
  const openPage = useBrowser();

  it("follows a wish through a retry, consent, matches, withdrawal and deletion", async () => {
    const { url, holders, sendWish } = await startInProcessApp();
    const [holder] = holders;
    answerWithText(holder, "busy", { isError: true });
    await sendWish(holder);
    const page = await openPage(`${url}#requests`);
    await waitForText(page, "Turned down");
    clearFault(holder);
    await getButton(page, "Try again").click();
    await waitForText(page, "One step is left");
    expect(await page.locator(".card").count()).toBe(1);

    const [[intentCode, intent]] = holder.intents;
    holder.recordConsent(intentCode);
    await dispatchFocus(page);
    await getButton(page, "Show matches").click();
    await waitForText(page, `As ${holder.host} describes it`);
    await expectAccessible(page);
    await getButton(page, "Withdraw").click();
    await page.keyboard.press("Escape");
    await page.getByRole("dialog", { includeHidden: true }).waitFor({ state: "detached" });
    expect([await page.locator(":focus").innerText(), intent.status]).toEqual(["Withdraw", "active"]);

    await page.keyboard.press("Enter");
    await getButton(page, "Yes, withdraw").click();
    await waitForText(page, "Withdrawn");
    expect(intent.status).toBe("withdrawn");
    await getButton(page, "Delete from this computer").click();
    await getButton(page, "Yes, delete").click();
    await waitForText(page, "No requests yet");
  });

  it("marks seven wishes at an unresponsive holder as being checked, while other cards and views work", async () => {
    const { url, holders, sendWish } = await startInProcessApp();
    await sendWish(holders[1]);
    for (let index = 0; index < 7; index++) await sendWish(holders[0], { statement: `kombi ${index}` });
    const unblockToolCalls = blockToolCalls(holders[0]);
    const page = await openPage(`${url}#requests`);
    const listBadges = () => page.locator(".status-badge").allInnerTexts();
    await expect.poll(listBadges).toEqual([...Array(7).fill("Checking…"), "Needs your consent"]);
    await openView(page, "Settings");
    await waitForText(page, "Remembered choices");
    await openView(page, "My requests");
    unblockToolCalls();
    await expect.poll(listBadges).toEqual(Array(8).fill("Needs your consent"));
  });

  it("labels the last known status while the holder is down or answers with plain text, and reports a wish that the holder no longer has", async () => {
    const { url, holders, sendWish, testNetwork } = await startInProcessApp();
    const [holder] = holders;
    await sendWish(holder);
    testNetwork.removeSite(holder.host);
    const page = await openPage(`${url}#requests`);
    await waitForText(page, "no usable answer just now. Last known state: Needs your consent.");
    await getButton(page, "Withdraw").click();
    await getButton(page, "Yes, withdraw").click();
    await waitForText(page, "The portal can’t be reached");

    holder.restart();
    holder.recordConsent([...holder.intents.keys()][0]);
    await getButton(page, "Check again").click();
    await waitForText(page, "The portal is looking for offers");
    answerWithText(holder, "Lorem ipsum");
    await getButton(page, "Show matches").click();
    await waitForText(page, `${holder.host} gave no usable answer`);
    await dispatchFocus(page);
    await waitForText(page, "Can’t be checked");

    clearFault(holder);
    holder.intents.clear();
    await getButton(page, "Check again").click();
    await waitForText(page, "The portal no longer knows this request");
    await getButton(page, "Hide matches").click();
    await expect
      .poll(() => page.locator(".card :is(a, button)").allInnerTexts())
      .toEqual(["Renew", "Edit", "Delete from this computer"]);
  });

  it("names the fields that a holder did not receive, and links to no consent page on another site", async () => {
    const { url, holders, sendWish } = await startInProcessApp();
    holders[0].intercept = ({ message }, response, respond) => {
      const inputSchema = { type: "object", properties: { statement: { type: "string" } } };
      const result = {
        "tools/list": { tools: CONSENT_LINK_TOOLS.map((name) => ({ name, inputSchema })) },
        "tools/call": { content: [], structuredContent: { intentCode: "c1", consentUrl: "https://other.example/" } },
      }[message?.method];
      return result ? sendJson(response, 200, { jsonrpc: "2.0", id: message.id, result }) : respond();
    };
    await sendWish(holders[0], { niceToHave: "ťažné zariadenie" });
    const page = await openPage(`${url}#requests`);
    await waitForText(page, "did not get: Nice to have");
    await waitForText(page, "gave no confirmation page");
    expect(await page.locator(".card a").count()).toBe(0);
  });

  it("is inaccessible to a page on another origin, even one that knows the secret", async () => {
    const { url, holders, testNetwork, getPublishedStatements } = await startInProcessApp();
    const page = await openPage(await testNetwork.serveHttp((_request, response) => response.end("another site")));
    const holder = { url: holders[0].url, host: holders[0].host, operator: holders[0].descriptor.operator.name };
    const body = JSON.stringify({
      query: { country: "SK", category: "vehicle" },
      wish: { statement: "kombi" },
      holders: [holder],
    });
    const outcomes = await page.evaluate(
      async ([appUrl, body]) => {
        const options = { method: "POST", headers: { "content-type": "application/json" }, body };
        const frame = Object.assign(document.createElement("iframe"), { src: appUrl });
        await new Promise((resolve) => document.body.appendChild(frame).addEventListener("load", resolve));
        const requests = [
          fetch(appUrl),
          fetch(`${appUrl}actions/sendWish`, options),
          fetch(`${appUrl}actions/sendWish`, { ...options, mode: "no-cors" }),
        ];
        return (await Promise.allSettled(requests)).map(({ status }) => status);
      },
      [url, body],
    );
    expect(outcomes).toEqual(["rejected", "rejected", "rejected"]);
    expect(page.frames().map((frame) => frame.url())).not.toContain(url);
    expect(getPublishedStatements().flat()).toEqual([]);
  });
});
