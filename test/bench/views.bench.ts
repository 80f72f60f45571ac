import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { launchBrowser, openPage } from "../support/browser.ts";
import { cliPath, startIsto } from "../support/cli.ts";
import { openChatHost } from "../support/desktop/chat-host.ts";
import setup from "../support/global-setup.ts";
import { seedWishes, serveSeededWishes } from "./agent/seed-wishes.ts";
import { getMedian, measureMs, printRow } from "./measure.ts";

const ROUND_COUNT = 5;
const VIEW_CAPABILITIES = {
  extensions: { "io.modelcontextprotocol/ui": { mimeTypes: ["text/html;profile=mcp-app"] } },
};
/** If set, a screenshot of each view is written to this directory. */
const { SCREENSHOT_DIRECTORY } = process.env;

const teardown = await setup();
const { startTestNetwork } = await import("../support/test-network.ts");
const testNetwork = await startTestNetwork();
const holders = ["www.autopriklad.example", "bazar.example"].map((host) =>
  serveSeededWishes(testNetwork.addHolder(host)),
);
const registry = await testNetwork.startMockRegistry(() => holders.map((holder) => holder.buildEntry()));
const browser = await launchBrowser();

async function printMedianMs(operation, runRound) {
  const durations = [];
  for (let index = 0; index < ROUND_COUNT; index++) durations.push(await measureMs(() => runRound(index)));
  printRow({ operation, isto: getMedian(durations) });
}

/** Resolves once `text` is in the document. Playwright's own waits poll at intervals of up to 500 ms. */
function waitForRender(frame, text) {
  return frame.waitForFunction((text) => document.querySelector("main")?.textContent.includes(text), text, {
    polling: "raf",
  });
}

async function saveScreenshot(page, name) {
  if (SCREENSHOT_DIRECTORY) await page.screenshot({ path: join(SCREENSHOT_DIRECTORY, `${name}.png`) });
}

async function measureRequestsView(env, wishCount) {
  const app = startIsto(["desktop", "--no-open"], { env });
  const [url] = await app.waitForOutput(/http:\S+(?=\n)/);
  const page = await openPage(browser, `${url}#requests`, { width: 760, locale: "en-US" });
  await waitForRender(page, "Page 1 of");
  const label = `My requests with ${wishCount} wishes`;
  await printMedianMs(`${label}: a reload`, () => page.reload().then(() => waitForRender(page, "Page 1 of")));
  await saveScreenshot(page, `requests-${wishCount}`);
  await printMedianMs(`${label}: the next page`, async (index) => {
    await page.getByRole("button", { name: "Older" }).dispatchEvent("click");
    await waitForRender(page, `Page ${index + 2} of`);
  });
  await printMedianMs(`${label}: a search`, async (index) => {
    await page.getByRole("searchbox").fill(String(9400 + index));
    await waitForRender(page, `do ${9400 + index} €`);
  });
  await Promise.all([page.close(), app.stop()]);
}

async function measureChatView(env, wishCount) {
  const client = new Client({ name: "bench", version: "1" }, { capabilities: VIEW_CAPABILITIES });
  const [command, args] = [process.execPath, [cliPath, "proxy"]];
  await client.connect(new StdioClientTransport({ command, args, env: { ...process.env, ...env } }));
  let page;
  const host = await openChatHost(async (...args) => (page = await openPage(browser, ...args)), client);
  const toolResult = await client.callTool({ name: "intent_list_intents", arguments: {} });
  for (const [description, text] of Object.entries({ "first paint": "My requests", "its wishes": "do 9000 €" })) {
    await printMedianMs(`The chat view with ${wishCount} wishes, from mounting to ${description}`, async () => {
      await host.mountView("intent_list_intents", toolResult);
      await waitForRender(await (await page.$("iframe")).contentFrame(), text);
    });
    await waitForRender(await (await page.$("iframe")).contentFrame(), "do 9000 €");
  }
  await saveScreenshot(page, `chat-${wishCount}`);
  await page.close();
  await client.close();
}

try {
  for (const wishCount of [500, 5000]) {
    const env = {
      ...testNetwork.env,
      ISTO_REGISTRY: registry.url,
      ISTO_HOME: seedWishes(holders, wishCount, { isPolled: true }),
    };
    await measureRequestsView(env, wishCount);
    await measureChatView(env, wishCount);
  }
  const { html } = await import("../../desktop/chat/generated/html.ts");
  printRow({ operation: "The chat view's HTML", isto: Buffer.byteLength(html) / 1024, unit: "KB" });
  printRow({ operation: "The same with gzip", isto: gzipSync(html).length / 1024, unit: "KB" });
} finally {
  await Promise.all([browser.close(), testNetwork.close()]);
  teardown();
}
