import axe from "axe-core";
import { chromium as playwright } from "playwright-core";
import { findProgram } from "./prerequisites.ts";

/** For `describeWith({ chromium }, …)`. */
export const chromium = findProgram("chromium", "chromium-browser", "google-chrome");

/** Launches headless Chromium with background networking disabled. Close it in `afterAll`. */
export function launchBrowser() {
  const flags = ["background-networking", "component-update", "sync", "quic", "gpu"].map((name) => `--disable-${name}`);
  return playwright.launch({ executablePath: chromium, args: ["--no-first-run", ...flags] });
}

/** Opens a page in a new context. `page.errors` collects uncaught errors and CSP violations. */
export async function openPage(browser, url, { width = 1280, height = 800, ...options } = {}) {
  const page = await browser.newPage({ viewport: { width, height }, ...options });
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => /Content Security Policy/i.test(message.text()) && errors.push(message.text()));
  await page.goto(url);
  return Object.assign(page, { errors });
}

/** Returns axe's violations, one line each. axe is injected through the debugger, so the page's CSP stays enabled. */
export async function findAxeViolations(page) {
  await page.evaluate(axe.source);
  // Preloading would fetch the style sheets, which a strict CSP blocks.
  const { violations } = await page.evaluate("axe.run({ preload: false })");
  return violations.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.target}: ${node.failureSummary}`));
}
