import { join } from "node:path";
import { buildSync } from "esbuild";
import { expect } from "vitest";
import { findAxeViolations } from "../browser.ts";

const HOST_CAPABILITIES = { serverTools: {}, openLinks: {}, downloadFile: {}, updateModelContext: { text: {} } };
const BACKGROUND_COLORS = { dark: "rgb(21, 25, 24)", light: "rgb(247, 246, 242)" };
/** If set, a screenshot of each checked state is written to this directory. */
const { SCREENSHOT_DIRECTORY } = process.env;

let hostScript;

/** A chat app at 360 px, connected to the proxy by the MCP client `client`. */
export async function openChatHost(openPage, client, { locale = "en-US", capabilities = HOST_CAPABILITIES } = {}) {
  const entryPoints = [join(import.meta.dirname, "chat-host-page.ts")];
  hostScript ??= buildSync({ entryPoints, bundle: true, minify: true, write: false }).outputFiles[0].text;
  const page = await openPage("data:text/html,<!doctype html><body style='margin: 0'>", { width: 360, height: 1200 });
  const { tools } = await client.listTools();
  const viewRequests = [];
  const viewToolCalls = [];
  await page.exposeFunction("callServerTool", (params) => {
    viewToolCalls.push(JSON.parse(params.arguments.request).action);
    return client.callTool(params);
  });
  await page.exposeFunction("recordRequest", (request) => {
    viewRequests.push(request);
    return request.type === "open-link" && !capabilities.openLinks ? { isError: true } : {};
  });
  await page.addScriptTag({ content: hostScript });

  /** Displays `toolResult`, as a host does after a call and when a conversation is reopened. Resolves to the frame. */
  async function mountView(name, toolResult) {
    const { contents } = await client.readResource({
      uri: tools.find((tool) => tool.name === name)._meta.ui.resourceUri,
    });
    const options = { html: contents[0].text, toolResult, capabilities, hostContext: { locale, theme: "light" } };
    await page.evaluate((options) => globalThis.mountView(options), options);
    return page.frameLocator("iframe");
  }

  async function callAsModel(name, args = {}) {
    const toolResult = await client.callTool({ name, arguments: args });
    return { toolResult, view: await mountView(name, toolResult) };
  }

  /** Asserts, in both themes, that the view fits its frame and has no axe violation, error or CSP violation. */
  async function expectAccessible(stateName) {
    const frame = await (await page.$("iframe")).contentFrame();
    for (const [theme, color] of Object.entries(BACKGROUND_COLORS)) {
      await page.evaluate((theme) => globalThis.setTheme(theme), theme);
      await expect.poll(() => frame.evaluate("getComputedStyle(document.body).backgroundColor")).toBe(color);
      const fitsFrame =
        "document.documentElement.scrollWidth <= innerWidth && document.body.scrollHeight <= innerHeight";
      await expect.poll(() => frame.evaluate(fitsFrame)).toBe(true);
      const path = SCREENSHOT_DIRECTORY && join(SCREENSHOT_DIRECTORY, `chat-${stateName}-${theme}.png`);
      if (path) await page.locator("iframe").screenshot({ path });
      expect([...(await findAxeViolations(frame)), ...page.errors]).toEqual([]);
    }
  }

  const getRequests = (type) => viewRequests.filter((request) => request.type === type);
  return { mountView, callAsModel, expectAccessible, getRequests, viewToolCalls };
}
