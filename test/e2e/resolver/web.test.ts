import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, it, onTestFinished } from "vitest";
import { chromium, launchBrowser, openPage } from "../../support/browser.ts";
import { startMockWitness } from "../../support/mirror/log/mock-witness.ts";
import { describeWith, repositoryRoot } from "../../support/prerequisites.ts";
import { startRegistryApp } from "../../support/registry-server.ts";
import { startTestNetwork } from "../../support/test-network.ts";

describeWith({ chromium }, "isto-discovery/web in a browser", () => {
  it("verifies a pin with witnesses against a registry on another origin", async () => {
    const testNetwork = await startTestNetwork();
    onTestFinished(testNetwork.close);
    const witness = await startMockWitness(testNetwork, "witness.example");
    const otherWitness = await startMockWitness(testNetwork, "other.example");
    const registry = await startRegistryApp(testNetwork, witness.args);
    onTestFinished(registry.stop);
    await registry.submit(testNetwork.addHolder("cars.example").host);
    await expect.poll(async () => (await registry.get("/log/checkpoint")).text()).toContain("— witness.example");
    const { pin } = (await registry.callAdmin("pin")).body;

    const origin = await testNetwork.serveHttp(({ url }, response) => {
      if (url !== "/web.js") return response.writeHead(200, { "content-type": "text/html" }).end();
      response.writeHead(200, { "content-type": "text/javascript" });
      response.end(readFileSync(join(repositoryRoot, "dist/web.js")));
    });
    const browser = await launchBrowser();
    onTestFinished(() => browser.close());
    const page = await openPage(browser, origin);
    const fetchInPage = (address) =>
      page.evaluate(`import("/web.js").then((web) => web.fetchRegistry(${JSON.stringify(address)}))`);
    expect(await fetchInPage(pin)).toMatchObject({
      entries: [{ id: "cars.example" }],
      cosigners: [{ name: "witness.example" }],
    });
    await expect(fetchInPage(pin.replace(witness.key, otherWitness.key))).rejects.toThrow("cosigned by 0");
  });
});
