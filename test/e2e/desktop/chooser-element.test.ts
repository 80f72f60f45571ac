import { readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, it } from "vitest";
import { chromium } from "../../support/browser.ts";
import { readCodeBlocks } from "../../support/code-blocks.ts";
import { QUERY } from "../../support/desktop/environment.ts";
import { startInProcessApp } from "../../support/desktop/in-process-app.ts";
import { expectAccessible, getButton, useBrowser, waitForText } from "../../support/desktop/page.ts";
import { describeWith, repositoryRoot } from "../../support/prerequisites.ts";

const IMPORT_MAP = JSON.stringify({ imports: { "isto-discovery/web": "/web.js" } });

describeWith({ chromium }, "<isto-chooser>", () => {
  const openPage = useBrowser();

  /** Serves `body` as a host's page, with the two endpoints that the documented example calls. */
  async function openHostPage(body, statement) {
    const { testNetwork, resolver, holders } = await startInProcessApp();
    const { prompt } = await resolver.begin(QUERY, { wish: { statement } });
    const postedBodies = [];
    const head = `<!doctype html><html lang="en"><title>Host</title><script type="importmap">${IMPORT_MAP}</script>`;
    const responses = {
      "/": ["text/html", `${head}<main><h1>Host</h1>${body}</main>`],
      "/web.js": ["text/javascript", readFileSync(join(repositoryRoot, "dist/web.js"))],
      "/prompt": ["application/json", JSON.stringify(prompt)],
    };
    const origin = await testNetwork.serveHttp(async (request, response) => {
      if (request.method === "POST") postedBodies.push(JSON.parse(await text(request)));
      const [type, content] = responses[request.url] ?? ["text/plain", ""];
      response.writeHead(200, { "content-type": `${type}; charset=utf-8` }).end(content);
    });
    return { page: await openPage(origin), prompt, postedBodies, resolver, holder: holders[1] };
  }

  it("in the documented example, emits one answer with its confirmation, which finish accepts", async () => {
    const [example] = readCodeBlocks("docs/web.md", "html");
    const { page, postedBodies, resolver, holder } = await openHostPage(example, "dom do 725 500 000 Kč");
    await page.getByRole("radio", { name: holder.host }).check();
    expect(await getButton(page, "Send to").isEnabled()).toBe(false);
    await page.getByLabel("725 500 000 is not a phone number").check();
    await expectAccessible(page);
    await getButton(page, "Send to").dblclick();
    await waitForText(page, "You have made your choice");
    await expect.poll(() => postedBodies).toHaveLength(1);
    const [{ promptId, answer }] = postedBodies;
    expect(await resolver.finish({ id: promptId }, answer)).toMatchObject({ holder: { url: holder.url } });
  });

  it("accepts a prompt set before its definition, follows lang, emits a cancel, and resets for a new prompt", async () => {
    const { page, prompt, holder } = await openHostPage('<isto-chooser lang="sk"></isto-chooser>', "kombi");
    const element = page.locator("isto-chooser");
    const setPrompt = (value) => element.evaluate((chooser, prompt) => Object.assign(chooser, { prompt }), value);
    await setPrompt(prompt);
    await page.evaluate(
      'events = []; addEventListener("answer", ({ detail }) => events.push(detail)); import("/web.js")',
    );
    await waitForText(page, "Komu poslať váš dopyt?");
    await page.getByRole("radio", { name: holder.host }).check();
    await element.evaluate((chooser) => chooser.setAttribute("lang", "cs"));
    await getButton(page, "Zrušit").click();
    expect(await page.evaluate("events")).toEqual([{ promptId: prompt.id, answer: undefined }]);

    await setPrompt(prompt);
    await getButton(page, `Odeslat na ${holder.host}`).waitFor();
    await setPrompt({ ...prompt, id: "next" });
    await getButton(page, "Nejdřív vyberte portál").waitFor();
  });
});
