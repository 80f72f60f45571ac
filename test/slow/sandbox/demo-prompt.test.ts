import { expect, it, onTestFinished } from "vitest";
import { chromium, findAxeViolations, launchBrowser } from "../../support/browser.ts";
import { getHolderInput } from "../../support/desktop/page.ts";
import { describeWith } from "../../support/prerequisites.ts";
import { NO_DISPLAY_ENV, startSandboxWithDisplay } from "../../support/sandbox.ts";
import { CTRL_C, DOWN, ENTER, python3, runInTerminal } from "../../support/terminal.ts";

describeWith({ python3 }, "isto sandbox without a display", () => {
  it("prompts in the terminal, sends the sample wish and prints its consent page", async () => {
    const terminal = runInTerminal(["sandbox"], NO_DISPLAY_ENV);
    await terminal.pressAfterPrompt("Which holder?", DOWN, ENTER);
    await terminal.pressAfterPrompt("The sandbox is running", CTRL_C);
    expect(terminal.getScreen()).toMatch(/Wish: A used estate car.*received a wish.*http:\/\/127\S+\/consent\//s);
    expect(await terminal.waitForExitCode()).toBe(0);
  });
});

describeWith({ python3, chromium }, "isto sandbox with a display", () => {
  it("leads from the sample wish through the consent link to a notification and a match's page", {
    timeout: 180_000,
  }, async () => {
    const { terminal, appUrl, readNotifications, listRemainingFiles } = await startSandboxWithDisplay();
    const browser = await launchBrowser();
    onTestFinished(() => browser.close());
    const page = await (await browser.newContext({ locale: "en" })).newPage();
    const openLink = async (link) => (await Promise.all([page.context().waitForEvent("page"), link.click()]))[0];
    await page.goto(appUrl);
    await page.getByRole("region").getByText("A used estate car in Žilina").waitFor();
    await getHolderInput(page, "kombiukazka.example").check();
    await page.getByRole("button", { name: "Send to kombiukazka.example" }).click();

    const consentPage = await openLink(page.getByRole("link", { name: "Confirm at kombiukazka.example" }));
    await consentPage.getByRole("button", { name: "I agree" }).waitFor();
    expect(await findAxeViolations(consentPage)).toEqual([]);
    await consentPage.getByRole("button", { name: "I agree" }).click();
    await consentPage.getByText("Thank you").waitFor();

    await page.evaluate(() => dispatchEvent(new Event("focus")));
    await expect.poll(readNotifications).toContain("You have new matches.");
    await page.getByRole("main").getByRole("link", { name: "My requests" }).click();
    await page.getByRole("link", { name: "Matches 3" }).click();
    const offerPage = await openLink(page.getByRole("link", { name: "Open the offer" }).first());
    await offerPage.getByRole("heading", { name: /Combi|Ceed/ }).waitFor();
    await terminal.pressAfterPrompt("The sandbox is running", CTRL_C);
    expect([await terminal.waitForExitCode(), listRemainingFiles()]).toEqual([0, []]);
  });
});
