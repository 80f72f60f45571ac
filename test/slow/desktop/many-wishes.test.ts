import pLimit from "p-limit";
import { expect, it } from "vitest";
import { getWishDigest } from "../../../resolver/intents/deduplication.ts";
import { createFileStore } from "../../../resolver/storage/file-store.ts";
import { openRecords } from "../../../resolver/storage/records.ts";
import { HOUR } from "../../../schemas/rules/limits.ts";
import { chromium } from "../../support/browser.ts";
import { startInProcessApp } from "../../support/desktop/in-process-app.ts";
import { getButton, listStatusBadges, useBrowser, waitForText } from "../../support/desktop/page.ts";
import { describeWith } from "../../support/prerequisites.ts";

const WISH_COUNT = 5000;

describeWith({ chromium }, "My requests with 5,000 wishes", () => {
  const openPage = useBrowser();

  it("renders one page, checks only the displayed wishes, and finds and deletes any wish", {
    timeout: 200_000,
  }, async () => {
    const { url, home, holders, sendWish, resolver } = await startInProcessApp({ pollIntervalMs: HOUR });
    await sendWish(holders[0]);
    const [template] = await resolver.listIntents();
    const records = openRecords(createFileStore(home), { name: "wishes", version: 1 });
    await pLimit(16).map(Array(WISH_COUNT - 1).keys(), (index) => {
      const wish = { statement: `kombi č. ${index} v Žiline` };
      const id = `${getWishDigest(wish)}-1`;
      const createdAt = new Date(Date.parse(template.createdAt) - (index + 1) * 1000).toISOString();
      return records.put(id, { ...template, id, wish, createdAt, intentCode: `isto-${id}`, holderCode: `c${index}` });
    });

    const page = await openPage(`${url}#requests`);
    await waitForText(page, "Page 1 of 250");
    await expect.poll(() => listStatusBadges(page)).not.toContain("Checking…");
    expect(await page.locator(".card").count()).toBe(20);
    expect(holders[0].getToolCalls().length).toBeLessThanOrEqual(41);
    await getButton(page, "Older").click();
    await waitForText(page, "kombi č. 19 v");

    await page.getByPlaceholder("Search 5000 requests").fill("ziline 4321");
    await expect.poll(() => page.locator(".statement").allInnerTexts()).toEqual(["kombi č. 4321 v Žiline"]);
    await getButton(page, "Delete from this computer").click();
    await getButton(page, /Yes, delete|Delete without/).click();
    await page.getByPlaceholder("Search 4999 requests").waitFor();
  });
});
