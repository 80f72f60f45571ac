import { join } from "node:path";
import { expect, it } from "vitest";
import { createLocale } from "../../../desktop/ui/i18n/locale.ts";
import { chromium } from "../../support/browser.ts";
import {
  answerWithText,
  blockToolCalls,
  clearFault,
  dropToolCalls,
  setIntentStatus,
} from "../../support/desktop/holder-faults.ts";
import { startInProcessApp } from "../../support/desktop/in-process-app.ts";
import {
  dispatchFocus,
  expectAccessible,
  getButton,
  getHolderInput,
  openView,
  useBrowser,
  waitForText,
} from "../../support/desktop/page.ts";
import { describeWith } from "../../support/prerequisites.ts";

/** If set, a screenshot of each state is written to this directory. */
const { SCREENSHOT_DIRECTORY } = process.env;
const OPTIONAL_FIELDS = { niceToHave: "ťažné zariadenie", hiddenLimit: 14500, currency: "EUR", buyBy: "2099-03-01" };

/** Returns a function that waits for a state, and checks it for axe violations and overflow in both themes. */
function createStateChecker(page, filePrefix) {
  let stateCount = 0;
  return async (name, expectedText) => {
    await waitForText(page, expectedText);
    const fileName = `${filePrefix}-${String(++stateCount).padStart(2, "0")}-${name}`;
    for (const colorScheme of ["dark", "light"]) {
      await page.emulateMedia({ colorScheme });
      if (SCREENSHOT_DIRECTORY)
        await page.screenshot({ path: join(SCREENSHOT_DIRECTORY, `${fileName}-${colorScheme}.png`) });
      await expectAccessible(page);
    }
    expect(await page.evaluate("document.documentElement.scrollWidth"), name).toBeLessThanOrEqual(360);
  };
}

describeWith({ chromium }, "every state at 360 px, in both themes", () => {
  const openPage = useBrowser();

  it.each(["en", "sk", "cs"])(
    "has no axe violation and no horizontal overflow in %s",
    { timeout: 200_000 },
    async (language) => {
      const { t } = createLocale([language]);
      const { url, holders, entries, testNetwork, registry, askAndSend, stopApp } = await startInProcessApp();
      for (const host of ["auta.autopriklad.example", ...[1, 2, 3, 4, 5].map((index) => `portal-${index}.example`)]) {
        entries.push(testNetwork.addHolder(host).buildEntry());
      }
      const holder = holders[1];
      const page = await openPage(url, { width: 360, height: 640, locale: language });
      const selectHolder = () => getHolderInput(page, holder.host).check();
      const submitForm = () => getButton(page, t.choose.sendTo(holder.host)).click();
      const checkState = createStateChecker(page, language);
      await checkState("idle", t.choose.idle);
      askAndSend({ ...OPTIONAL_FIELDS, language: "sk" });
      await checkState("prompt", t.wish.title);
      answerWithText(holder, "busy", { isError: true });
      await selectHolder();
      await submitForm();
      await checkState("rejected", t.outcome.rejected(holder.host));
      const unblockToolCalls = blockToolCalls(holder);
      await getButton(page, t.retry).click();
      await checkState("sending", t.outcome.sending(holder.host));
      unblockToolCalls();
      await checkState("sent", t.status.awaiting_consent.text);

      const ambiguousWish = { statement: "dom do 725 500 000 Kč" };
      askAndSend(ambiguousWish);
      await getButton(page, t.choose.next).click();
      await selectHolder();
      await page.getByRole("checkbox").check();
      dropToolCalls(holder);
      await submitForm();
      await checkState("unknown", t.outcome.unknown(holder.host));
      const resendRequest = askAndSend(ambiguousWish);
      await getButton(page, "3 ·").click();
      await selectHolder();
      await page.evaluate("scrollTo(0, 0)");
      await checkState("confirmations", t.choose.resend);
      resendRequest.cancel();
      await checkState("cancelled", t.outcome.nothingSent);

      const unblockChecks = blockToolCalls(holder);
      await openView(page, t.nav.requests);
      await page.locator(".card").last().scrollIntoViewIfNeeded();
      await checkState("checking", t.requests.checkingText);
      unblockChecks();
      await waitForText(page, t.status.awaiting_consent.text);
      answerWithText(holder, "Lorem ipsum");
      await dispatchFocus(page);
      await checkState("stale", t.requests.staleText);
      await getButton(page, t.requests.withdraw).click();
      await checkState("dialog", t.requests.withdrawWarning);
      await page.keyboard.press("Escape");

      clearFault(holder);
      await openView(page, t.nav.browse);
      await page.getByLabel(t.browse.country).selectOption("SK");
      await page.getByLabel(t.browse.category).selectOption("vehicle");
      await page.getByLabel(t.browse.statement).fill("dom do 724 500 000 Kč");
      await page.getByText(t.browse.optional).click();
      await page.getByLabel(t.wish.hiddenLimit).fill("5-6");
      await checkState("invalid-limit", t.browse.invalidAmount);
      await page.getByLabel(t.wish.hiddenLimit).fill("15.000");
      await selectHolder();
      await submitForm();
      await checkState("compose-confirmation", t.choose.notPhoneWarning);

      await openView(page, t.nav.settings);
      await page.getByText(t.settings.change).click();
      await page.getByLabel(t.settings.addresses).fill(`${registry.url}\nhtp:/list.example`);
      await page.getByRole("button", { name: t.settings.save, exact: true }).click();
      await getButton(page, t.settings.saveAnyway).scrollIntoViewIfNeeded();
      await checkState("registry-test", t.settings.testFailed);

      askAndSend({}, { purpose: "search" });
      await getButton(page, "4 ·").click();
      await selectHolder();
      await checkState("search", t.choose.titles.search);
      await stopApp();
      await checkState("closed", t.closed.promptText);
    },
  );

  it.each(["en", "sk", "cs"])(
    "passes the same checks for several holders in %s",
    { timeout: 200_000 },
    async (language) => {
      const { t } = createLocale([language]);
      const { url, addHolders, askAndSend, resolver } = await startInProcessApp({ pollIntervalMs: 500 });
      const holders = addHolders(["auta.example", "kombi.example", "vozy.example"]);
      const [firstHolder, secondHolder, thirdHolder] = holders;
      const page = await openPage(url, { width: 360, height: 760, locale: language });
      const checkState = createStateChecker(page, `${language}-several`);
      const clickButton = (name) => page.getByRole("button", { name, exact: true }).first().click();

      askAndSend(OPTIONAL_FIELDS, { multiple: true });
      for (const { host } of holders) await getHolderInput(page, host).check();
      await checkState("prompt", t.choose.sendToCount(3));
      answerWithText(thirdHolder, "busy", { isError: true });
      await clickButton(t.choose.sendToCount(3));
      await checkState("outcome", t.outcome.sentToCount(2, 3));

      setIntentStatus(firstHolder, "active");
      setIntentStatus(secondHolder, "expired");
      await openView(page, t.nav.requests);
      await page.locator("nav .count-badge").waitFor();
      await checkState("card", t.requests.renew);
      await page.getByRole("link", { name: t.nav.matches }).click();
      answerWithText(firstHolder, "Lorem ipsum");
      await clickButton(t.matches.checkNow);
      await checkState("matches", t.matches.pollFailed(firstHolder.host));
      clearFault(firstHolder);
      await openView(page, t.nav.requests);
      await clickButton(t.requests.delete);
      await checkState("delete", t.requests.withdrawAndDelete);
      await page.keyboard.press("Escape");
      await clickButton(t.requests.edit);
      await page.getByLabel(t.browse.statement).fill("Škoda Fabia kombi");
      await getButton(page, t.requests.review).scrollIntoViewIfNeeded();
      await checkState("edit", t.requests.review);
      await clickButton(t.requests.review);
      await checkState("replacement", t.choose.replacesText);
      await clickButton(t.choose.sendToPrevious);
      await getButton(page, t.done).waitFor();

      await resolver.deferWish({ country: "CZ", category: "property" }, { statement: "byt 2+kk Brno" });
      await openView(page, t.nav.browse);
      await page.getByLabel(t.browse.country).selectOption("SK");
      await page.getByLabel(t.browse.category).selectOption("property");
      await page.getByLabel(t.browse.statement).fill("dom v Žiline");
      await checkState("miss", t.deferred.offer);
      await clickButton(t.deferred.keep);
      await checkState("deferred", t.deferred.readyText);
      await page.getByText(t.requests.hasReplacement).scrollIntoViewIfNeeded();
      await checkState("replaced", t.requests.hasReplacement);

      await openView(page, t.nav.settings);
      answerWithText(secondHolder, "Lorem ipsum");
      await clickButton(t.personalData.erase);
      await checkState("erase", t.personalData.eraseWarning);
      await clickButton(t.personalData.withdrawAndErase);
      await page.getByText(t.personalData.code).scrollIntoViewIfNeeded();
      await checkState("erased", t.personalData.code);
    },
  );
});
