import { expect, it } from "vitest";
import { MINUTE } from "../../../schemas/rules/limits.ts";
import { chromium } from "../../support/browser.ts";
import { answerWithMatches } from "../../support/desktop/holder-faults.ts";
import { startInProcessApp } from "../../support/desktop/in-process-app.ts";
import { expectAccessible, openView, useBrowser, waitForText } from "../../support/desktop/page.ts";
import { describeWith } from "../../support/prerequisites.ts";

describeWith({ chromium }, "matches", () => {
  const openPage = useBrowser();
  const createMatch = (title, day) => ({ id: title, title, matchedAt: `2020-01-0${day}T00:00:00Z` });
  const countPolls = (holder) => holder.getToolCalls().filter(({ name }) => name === "intent_list_matches").length;

  it("are polled at most once in 15 minutes, notified, counted and listed newest first", async () => {
    let offsetMs = 0;
    let clockReadCount = 0;
    function readClock() {
      clockReadCount++;
      return Date.now() + offsetMs;
    }
    const { url, holders, sendWish, notifications } = await startInProcessApp({ pollIntervalMs: 50, clock: readClock });
    const [firstHolder, secondHolder] = holders;
    await sendWish([firstHolder, secondHolder]);
    await expect.poll(() => [firstHolder, secondHolder].map(countPolls)).toEqual([1, 1]);
    const page = await openPage(`${url}#settings`);
    answerWithMatches(firstHolder, [createMatch("Octavia", 1), createMatch("<b>Superb</b>", 3)]);
    answerWithMatches(secondHolder, [createMatch("Fabia", 2)]);
    offsetMs = 14 * MINUTE;
    const previousReadCount = clockReadCount;
    await expect.poll(() => clockReadCount).toBeGreaterThan(previousReadCount + 30);
    expect([[firstHolder, secondHolder].map(countPolls), notifications]).toEqual([[1, 1], []]);

    offsetMs = 19 * MINUTE;
    await expect.poll(() => page.title()).toBe("(3) Settings · Isto");
    await openView(page, "My requests 3");
    await page.getByRole("link", { name: "Matches 3" }).click();
    await expect.poll(() => page.title()).toBe("Matches · Isto");
    await expect
      .poll(() => page.locator(".match").allInnerTexts())
      .toEqual([
        expect.stringMatching(/^New <b>Superb<\/b>.*www.autopriklad.example/s),
        expect.stringMatching(/^New Fabia.*bazar.example/s),
        expect.stringMatching(/^New Octavia.*www.autopriklad.example/s),
      ]);
    expect(notifications).toContain("matches");
    await expectAccessible(page);
    await page.reload();
    await waitForText(page, "Fabia");
    expect(await page.locator(".match .status-badge").count()).toBe(0);
  });
});
