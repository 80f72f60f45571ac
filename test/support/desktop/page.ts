import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { findAxeViolations, launchBrowser, openPage } from "../browser.ts";

/** Launches one browser for the suite. Returns a function that opens a page for the current test. */
export function useBrowser() {
  let browser;
  beforeAll(async () => {
    browser = await launchBrowser();
  });
  afterAll(() => browser.close());
  return async (url, options = {}) => {
    const page = await openPage(browser, url, { width: 760, height: 820, locale: "en-US", ...options });
    onTestFinished(() => page.close());
    return page;
  };
}

export const waitForText = (page, text) => page.getByText(text).first().waitFor();
export const getButton = (page, name) => page.getByRole("button", { name });
export const openView = (page, name) => page.getByRole("navigation").getByRole("link", { name }).click();
export const dispatchFocus = (page) => page.evaluate(() => dispatchEvent(new Event("focus")));

/** The radio button or checkbox of a holder. */
export const getHolderInput = (page, host) => page.locator("label.holder", { hasText: host }).locator("input");
export const getIntentRow = (page, host) => page.locator(".intent-row", { hasText: host });
export const listStatusBadges = (page) => page.locator(".intent-row .status-badge").allInnerTexts();

export async function sendToHolder(page, host) {
  await getHolderInput(page, host).check();
  await getButton(page, `Send to ${host}`).click();
}

/** Asserts that axe finds no violation, and that the page has had no uncaught error or CSP violation. */
export async function expectAccessible(page) {
  expect([...(await findAxeViolations(page)), ...page.errors]).toEqual([]);
}
