import { it, onTestFinished } from "vitest";
import { chromium, launchBrowser } from "../../../support/browser.ts";
import { expectAccessiblePages } from "../../../support/mirror/expect-accessible-pages.ts";
import { startPagesFixture } from "../../../support/mirror/pages-fixture.ts";
import { describeWith } from "../../../support/prerequisites.ts";

describeWith({ chromium }, "the pages in Chromium", () => {
  it("at 1280 px in the dark scheme, axe reports nothing and nothing overflows", async () => {
    const fixture = await startPagesFixture();
    onTestFinished(fixture.stop);
    const browser = await launchBrowser();
    onTestFinished(() => browser.close());
    await expectAccessiblePages(browser, fixture, { width: 1280, colorScheme: "dark" });
  });
});
