import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { readSettings } from "../../../resolver/cache/settings.ts";
import { createFileStore } from "../../../resolver/storage/file-store.ts";
import { REFERENCE_REGISTRY } from "../../../schemas/rules/protocol.ts";
import { chromium } from "../../support/browser.ts";
import { runAction } from "../../support/desktop/client.ts";
import { QUERY } from "../../support/desktop/environment.ts";
import { startInProcessApp } from "../../support/desktop/in-process-app.ts";
import { expectAccessible, getButton, openView, useBrowser, waitForText } from "../../support/desktop/page.ts";
import { startMockWitness } from "../../support/mirror/log/mock-witness.ts";
import { describeWith } from "../../support/prerequisites.ts";
import { startRegistryApp } from "../../support/registry-server.ts";

/** A double click whose second click comes after `waitForUpdate` has seen the result of the first. */
async function doubleClickSlowly(page, button, waitForUpdate) {
  await button.click();
  await waitForUpdate();
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
}

describeWith({ chromium }, "the Settings view", () => {
  const openPage = useBrowser();

  it("tests each registry on saving, applies a saved pin immediately, and resets to the default", async () => {
    const { url, registry, home } = await startInProcessApp();
    const readRegistries = async () => (await readSettings(createFileStore(home))).registries;
    const page = await openPage(`${url}#settings`);
    const saveForm = async (addresses, quorum) => {
      await page.getByLabel("Addresses").fill(addresses);
      await page.getByLabel("How many lists").fill(String(quorum));
      await getButton(page, /^Save$/).click();
    };
    await getButton(page, "Load again now").click();
    await waitForText(page, "Loaded just now");
    await page.getByText("Change the lists").click();
    await saveForm(registry.url, 2);
    await waitForText(page, "Not saved. Check the addresses");

    await saveForm(`${registry.url}\nhtp:/list.example\n${registry.url}x`, 1);
    await getButton(page, "Save anyway").waitFor();
    expect(await page.locator(".notice strong").allInnerTexts()).toEqual([
      "Works:",
      "Can’t be loaded:",
      "Can’t be loaded:",
    ]);
    expect(await readRegistries()).toEqual([registry.url]);
    await expectAccessible(page);

    const pinnedUrl = `${registry.url}#key=${"A".repeat(43)}`;
    await saveForm(` ${pinnedUrl}\r\n\r\n`, 1);
    await waitForText(page, `Can’t be loaded: ${pinnedUrl}`);
    await getButton(page, "Save anyway").click();
    await waitForText(page, "Must be signed");
    expect(await readRegistries()).toEqual([pinnedUrl]);
    await openView(page, "Browse");
    await waitForText(page, "The list of portals can’t be loaded");

    await openView(page, "Settings");
    await page.getByText("Change the lists").click();
    await getButton(page, "Use the default list").click();
    await waitForText(page, /^Saved/);
    expect(await readRegistries()).toEqual([REFERENCE_REGISTRY]);
  });

  it("names the witnesses that cosigned a registry's list", async () => {
    const { url, testNetwork, holders } = await startInProcessApp();
    const witness = await startMockWitness(testNetwork, "witness.example", Date.now);
    const registry = await startRegistryApp(testNetwork, witness.args);
    onTestFinished(registry.stop);
    await registry.submit(holders[0].host);
    const { pin } = (await registry.callAdmin("pin")).body;
    const saveRegistry = () => runAction(url, "saveRegistries", { registries: [pin], quorum: 1 });
    await expect.poll(saveRegistry).toMatchObject({ isSaved: true });
    const page = await openPage(`${url}#settings`);
    await waitForText(page, "Also signed by the witness witness.example · just now");
  });

  it("performs one action for a double click on Undo or Connect, and shows why connecting failed", async () => {
    const { resolver, spawnApp, userDirectory } = await startInProcessApp();
    await resolver.prefer(QUERY, "bazar.example");
    await resolver.prefer({ country: "CZ", category: "property" }, "byty.example");
    const configPath = join(userDirectory, ".cursor/mcp.json");
    const readServers = () => JSON.parse(readFileSync(configPath, "utf8")).mcpServers ?? {};
    mkdirSync(join(userDirectory, ".cursor"));
    writeFileSync(join(userDirectory, ".cursor/argv.json"), "{}");
    // Connecting writes the path of the built command, so this test needs the built app.
    const page = await openPage(`${(await spawnApp()).url}#settings`);

    await doubleClickSlowly(page, getButton(page, "Undo").first(), () =>
      page.getByText("byty.example").waitFor({ state: "detached" }),
    );
    await doubleClickSlowly(page, getButton(page, /^Connect Cursor/), () =>
      getButton(page, "Disconnect Cursor").waitFor(),
    );
    await page.reload();
    await getButton(page, "Disconnect Cursor").waitFor();
    expect(await resolver.preferences()).toHaveLength(1);
    expect(readServers().isto.args).toContain("proxy");

    await getButton(page, "Disconnect Cursor").click();
    await getButton(page, /^Connect Cursor/).waitFor();
    expect(readServers()).toEqual({});
    writeFileSync(configPath, "{ broken");
    await getButton(page, /^Connect Cursor/).click();
    await waitForText(page, configPath);
  });
});
