import { json } from "node:stream/consumers";
import { expect, it } from "vitest";
import { chromium } from "../../support/browser.ts";
import { QUERY } from "../../support/desktop/environment.ts";
import { answerWithMatches, answerWithText, blockToolCalls } from "../../support/desktop/holder-faults.ts";
import { startInProcessApp } from "../../support/desktop/in-process-app.ts";
import { expectAccessible, getButton, useBrowser, waitForText } from "../../support/desktop/page.ts";
import { describeWith } from "../../support/prerequisites.ts";

describeWith({ chromium }, "the app with a holder that times out", () => {
  const openPage = useBrowser();

  it("exports the data, and erases it with a report of the holders that are slow, down or malformed", async () => {
    const { url, addHolders, sendWish, resolver, testNetwork } = await startInProcessApp({
      timeouts: { toolCallMs: 5000 },
    });
    const holders = addHolders(["ok.example", "slow.example", "down.example", "prose.example"]);
    const [healthyHolder, slowHolder, unreachableHolder, malformedHolder] = holders;
    await sendWish(holders);
    await resolver.prefer(QUERY, healthyHolder.host);
    const page = await openPage(`${url}#settings`);
    const [download] = await Promise.all([page.waitForEvent("download"), getButton(page, "Export").click()]);
    const { intents, preferences } = await json(await download.createReadStream());
    expect([intents.length, preferences.length]).toEqual([4, 1]);

    blockToolCalls(slowHolder);
    testNetwork.removeSite(unreachableHolder.host);
    answerWithText(malformedHolder, "Lorem ipsum");
    await getButton(page, "Erase everything").click();
    await getButton(page, "Withdraw open requests and erase").click();
    await waitForText(page, "Requests withdrawn: 1.");
    for (const { host } of [slowHolder, unreachableHolder, malformedHolder])
      await waitForText(page, `${host} may still have your request`);
    await waitForText(page, "You are asked every time");
    await expectAccessible(page);
    expect([[...healthyHolder.intents.values()].map(({ status }) => status), await resolver.listIntents()]).toEqual([
      ["withdrawn"],
      [],
    ]);
  });

  it("shows the matches of a working holder, and names each failing one", async () => {
    const { url, addHolders, sendWish, testNetwork } = await startInProcessApp({ timeouts: { toolCallMs: 5000 } });
    const holders = addHolders(["ok.example", "slow.example", "down.example", "prose.example"]);
    const [healthyHolder, slowHolder, unreachableHolder, malformedHolder] = holders;
    await sendWish(holders);
    answerWithMatches(healthyHolder, [{ title: "Octavia" }]);
    blockToolCalls(slowHolder);
    testNetwork.removeSite(unreachableHolder.host);
    answerWithText(malformedHolder, "Lorem ipsum");
    const page = await openPage(`${url}#matches`);
    await getButton(page, "Check now").click();
    await waitForText(page, "Octavia");
    for (const { host } of [slowHolder, unreachableHolder, malformedHolder])
      await waitForText(page, `${host} gave no usable answer`);
  });
});
