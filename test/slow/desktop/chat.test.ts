import { expect, it } from "vitest";
import { chromium } from "../../support/browser.ts";
import { openChatHost } from "../../support/desktop/chat-host.ts";
import { answerWithText, blockToolCalls, dropToolCalls } from "../../support/desktop/holder-faults.ts";
import { getButton, useBrowser, waitForText } from "../../support/desktop/page.ts";
import { describeWith } from "../../support/prerequisites.ts";
import { connectInProcess, connectOverHttp, connectOverStdio } from "../../support/resolver/proxy/agent-app.ts";
import { getHostHeaders, spawnHttpProxy } from "../../support/resolver/proxy/http-proxy.ts";
import { isPublishRequest, startProxyFixture, WISH_ARGUMENTS } from "../../support/resolver/proxy/proxy-fixture.ts";

const PUBLISH = "intent_publish_intent";
const selectHolder = (view, { host }) => view.getByRole("checkbox", { name: host }).check();
const getItem = (view, { host }) => view.getByRole("listitem").filter({ hasText: host }).first();

describeWith({ chromium }, "the chat view", () => {
  const openPage = useBrowser();

  async function openInProcess(hostOptions) {
    const fixture = await startProxyFixture();
    const tools = fixture.openTools();
    const app = await connectInProcess(tools, { hasView: true });
    return { ...fixture, tools, app, host: await openChatHost(openPage, app.client, hostOptions) };
  }

  async function publishToHolder(tools, holder, args = {}, remember = false) {
    const { prompt } = await tools.callTool(PUBLISH, { ...WISH_ARGUMENTS, askAgain: true, ...args });
    return (await tools.answerPrompt(prompt, { url: holder.url, remember })).result;
  }

  it("on stdio, sends the wish once for a double click, and opens the consent link through the host", async () => {
    const fixture = await startProxyFixture();
    const app = await connectOverStdio(fixture, { hasView: true });
    const host = await openChatHost(openPage, app.client);
    const { view, toolResult } = await host.callAsModel(PUBLISH, WISH_ARGUMENTS);
    await selectHolder(view, fixture.betaHolder);
    expect(fixture.getHolderRequests()).toEqual([]);
    await host.expectAccessible("choose");
    await getButton(view, "Send to beta.example").dblclick();
    await view.getByRole("link", { name: "Confirm at beta.example" }).click();
    expect(host.viewToolCalls.filter((action) => action === "answerPrompt")).toHaveLength(1);
    expect(fixture.getHolderRequests().filter(isPublishRequest)).toHaveLength(1);

    const { consentUrl, intentCode } = await app.publish({ requestId: toolResult.structuredContent.requestId });
    await expect.poll(() => host.getRequests("open-link")).toMatchObject([{ url: consentUrl }]);
    await expect.poll(() => JSON.stringify(host.getRequests("model-context"))).toContain(intentCode);
    await waitForText(await host.mountView(PUBLISH, toolResult), "Sent to beta.example");

    fixture.betaHolder.recordConsent(intentCode);
    await waitForText(await host.mountView(PUBLISH, toolResult), "The portal is looking for offers");
  });

  it("over HTTP, shows each portal's outcome while others are slow, unreachable or malformed", async () => {
    const fixture = await startProxyFixture();
    const { holders, testNetwork, alfaHolder, betaHolder: slowHolder } = fixture;
    const [unreachableHolder, malformedHolder] = ["gama.example", "delta.example"].map((name) =>
      testNetwork.addHolder(name),
    );
    holders.push(unreachableHolder, malformedHolder);
    const unblockSlowHolder = blockToolCalls(slowHolder);
    unreachableHolder.intercept = (_request, response) => response.destroy();
    answerWithText(malformedHolder, "<img src=x onerror=alert(1)> ???");
    const { url, stop } = await spawnHttpProxy(fixture);
    const { client } = await connectOverHttp(url, {
      headers: getHostHeaders("ana"),
      hasView: true,
      revision: "2026-07-28",
    });
    const host = await openChatHost(openPage, client);
    const { view } = await host.callAsModel(PUBLISH, WISH_ARGUMENTS);
    for (const holder of holders) await selectHolder(view, holder);
    await getButton(view, "Send to 4 portals").click();

    await view.getByRole("link", { name: `Confirm at ${alfaHolder.host}` }).waitFor();
    for (const text of ["Sending to beta.example", "Not sent to gama.example", "No answer from delta.example"]) {
      await waitForText(view, text);
    }
    await host.expectAccessible("outcomes");
    unblockSlowHolder();
    await view.getByRole("link", { name: "Confirm at beta.example" }).waitFor();
    await stop();
  });

  it("returns a search's offers to the model, and reports a cancellation in the host's language", async () => {
    const { host, app, betaHolder } = await openInProcess({ locale: "sk-SK" });
    const { view } = await host.callAsModel("intent_search_offers", WISH_ARGUMENTS);
    await view.getByRole("radio", { name: betaHolder.host }).check();
    await host.expectAccessible("search-sk");
    await view.locator("[type=submit]").press("Enter");
    await expect.poll(() => host.getRequests("message")).toHaveLength(1);
    expect(await app.call("intent_search_offers", WISH_ARGUMENTS)).toMatchObject({
      holder: { host: betaHolder.host },
      isError: false,
    });

    const publishCall = await host.callAsModel(PUBLISH, WISH_ARGUMENTS);
    await getButton(publishCall.view, "Zrušiť").click();
    await waitForText(publishCall.view, "Nič sa neodoslalo");
    await host.expectAccessible("cancelled-sk");
    const { requestId } = publishCall.toolResult.structuredContent;
    expect(await app.publish({ requestId })).toMatchObject({ outcome: "cancelled" });
  });

  it("shows a remembered portal's link and the export as text if the host opens and saves nothing", async () => {
    const { host, tools, betaHolder } = await openInProcess({ capabilities: { serverTools: {} } });
    await publishToHolder(tools, betaHolder, { statement: "Fabia" }, true);
    const { view, toolResult } = await host.callAsModel(PUBLISH, WISH_ARGUMENTS);
    await view.getByRole("link", { name: "Confirm at beta.example" }).click();
    await waitForText(view, toolResult.structuredContent.consentUrl);

    const overview = await host.callAsModel("intent_list_intents");
    await getButton(overview.view, "Export").click();
    expect(JSON.parse(await overview.view.getByRole("textbox").inputValue()).intents).toHaveLength(2);
  });

  it("shows every portal of a remembered choice, loads more wishes, and deletes a deferred wish", async () => {
    const { host, tools, alfaHolder, betaHolder } = await openInProcess();
    const { prompt } = await tools.callTool(PUBLISH, WISH_ARGUMENTS);
    await tools.answerPrompt(prompt, { urls: [alfaHolder.url, betaHolder.url], remember: true });
    for (const city of ["Wien", "Graz", "Linz", "Wels", "Steyr"]) {
      await tools.resolver.deferWish({ country: "AT", category: "property" }, { statement: `Byt, ${city}` });
    }
    const { view } = await host.callAsModel("intent_list_intents");
    const rememberedHosts = view.getByRole("listitem").filter({ hasText: "Undo" }).locator(".host");
    await expect
      .poll(async () => (await rememberedHosts.allInnerTexts()).sort())
      .toEqual([betaHolder.host, alfaHolder.host]);
    expect(await view.getByRole("article").count()).toBe(5);
    await getButton(view, "Show more").click();
    await waitForText(view, WISH_ARGUMENTS.statement);

    await getButton(view.getByRole("article").filter({ hasText: "Graz" }), "Delete").click();
    await host.expectAccessible("deferred");
    await getButton(view, "Yes, delete").click();
    await view.getByText("Byt, Graz").waitFor({ state: "detached" });
    const statements = (await tools.resolver.listDeferredWishes()).map(({ wish }) => wish.statement);
    expect(statements.sort()).toEqual(["Byt, Linz", "Byt, Steyr", "Byt, Wels", "Byt, Wien"]);
  });

  it("lists, undoes, withdraws, exports and erases, and names a portal at which the withdrawal failed", async () => {
    const { host, tools, alfaHolder, betaHolder } = await openInProcess();
    await publishToHolder(tools, alfaHolder, { country: "CZ", statement: "Fabia do 200 000 Kč" }, true);
    const { intentCode } = await publishToHolder(tools, betaHolder, {}, true);
    dropToolCalls(betaHolder);
    const { view } = await host.callAsModel("intent_list_intents");
    await getButton(getItem(view, betaHolder), "Check again").click();
    await waitForText(view, "Last known state: Needs your consent");
    await getButton(view, "Undo").first().dblclick();
    await expect.poll(() => getButton(view, "Undo").count()).toBe(1);
    await getButton(getItem(view, alfaHolder), "Withdraw").click();
    await getButton(view, "Yes, withdraw").click();
    await waitForText(view, /^The portal has stopped looking/);

    await getButton(view, "Export").dblclick();
    await expect.poll(() => host.getRequests("download-file")).toHaveLength(1);
    const exportedData = JSON.parse(host.getRequests("download-file")[0].contents[0].resource.text);
    expect([exportedData.intents.length, exportedData.preferences.length]).toEqual([2, 1]);

    await getButton(view, "Erase everything").dblclick();
    await host.expectAccessible("overview");
    expect(host.viewToolCalls).not.toContain("eraseData");
    await getButton(view, "Yes, erase").click();
    await waitForText(view, `beta.example ${intentCode}`);
    await waitForText(view, "No requests yet");
    await host.expectAccessible("erased");
    expect(await tools.resolver.exportData()).toMatchObject({ intents: [], preferences: [] });
  });
});
