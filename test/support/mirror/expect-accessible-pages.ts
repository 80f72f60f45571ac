import { expect } from "vitest";
import { findAxeViolations, openPage } from "../browser.ts";
import { LONG_HOST } from "./pages-fixture.ts";

/** Asserts that no page of the fixture has an axe violation, a script error or horizontal overflow. */
export async function expectAccessiblePages(browser, { reference, mirror, holders }, { width, colorScheme }) {
  const { carHolder, failingHolder, partlyFailingHolder } = holders;
  const referencePaths = [
    "",
    "?q=nobody",
    "changes",
    "get-listed",
    "checks",
    "terms",
    "none",
    `hosts/${failingHolder.host}`,
    `hosts/${LONG_HOST}`,
    `hosts/${partlyFailingHolder.host}`,
  ];
  const urls = [
    ...referencePaths.map((path) => `${reference.url}/registry/${path}`),
    ...["verdicts", "changes", `hosts/${carHolder.host}`, `hosts/${LONG_HOST}`].map(
      (path) => `${mirror.url}/registry/${path}`,
    ),
  ];
  const page = await openPage(browser, reference.url, { width, colorScheme });
  for (const url of urls) {
    await page.goto(url);
    expect(await findAxeViolations(page), url).toEqual([]);
    expect(await page.evaluate("document.documentElement.scrollWidth"), url).toBe(width);
  }
  expect(page.errors).toEqual([]);
}
