import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { vi } from "vitest";
import { z } from "zod";
import { createTempDirectory } from "../cli.ts";
import { startRegistryApp } from "../registry-server.ts";
import { startTestNetwork } from "../test-network.ts";

export const MARKUP = '<script>alert(1)</script><img src=x> "=1+1';
export const LONG_HOST = `${"long".repeat(15)}.${"name".repeat(15)}.example`;

/** A reference registry with holders in several states, and a mirror whose upstream differs on three of them. */
export async function startPagesFixture() {
  const testNetwork = await startTestNetwork();
  const holders = createHolders(testNetwork);
  const { carHolder, propertyHolder, longTextHolder, failingHolder } = holders;

  const upstreamEntries = [
    carHolder.buildEntry(),
    propertyHolder.buildEntry({ status: "unreachable" }),
    longTextHolder.buildEntry(),
  ];
  upstreamEntries[0].declared.operator.name = "<b>Someone else</b>";
  upstreamEntries[2].servers[0].declared.categories[11] = "urn:example:forged";
  const upstream = await testNetwork.startMockRegistry(() => upstreamEntries);
  const termsFile = join(createTempDirectory(), "terms.txt");
  writeFileSync(termsFile, "\ufeffOur <own> terms.\r\n \r\nThe second paragraph.\r\n");

  const operatorFlags = ["--operator-name", "Example Association", "--operator-contact", "info@association.example"];
  const reference = await startRegistryApp(testNetwork, operatorFlags);
  const mirror = await startRegistryApp(testNetwork, ["--upstream", upstream.url, "--terms-file", termsFile], {
    options: { grace: 100 },
  });
  await reference.callAdmin(
    "import",
    Object.values(holders).map(({ host }) => host),
  );
  const countDifferingHosts = async () =>
    (await mirror.getReport()).hosts.filter(({ verdict }) => verdict === "differs").length;
  await vi.waitUntil(async () => (await countDifferingHosts()) === upstreamEntries.length, 30_000);
  failingHolder.profile.fields = { email: z.string() };
  await reference.callAdmin("recheck", [failingHolder.host]);

  const stop = () => Promise.all([reference.stop(), mirror.stop(), testNetwork.close()]);
  return { testNetwork, reference, mirror, holders, stop };
}

function createHolders({ addHolder }) {
  const partlyFailingHolder = addHolder("partial.example");
  const [server] = partlyFailingHolder.descriptor.servers;
  partlyFailingHolder.descriptor.servers.push(
    { ...server, url: "https://down.partial.example/mcp" },
    { ...server, url: "https://partial.example/rest", binding: "rest" },
  );
  return {
    partlyFailingHolder,
    carHolder: addHolder("www.cars.example", { operator: "Auto Príklad s. r. o.", languages: ["sk-SK", "en"] }),
    propertyHolder: addHolder("flats.example", { countries: ["CZ"], categories: ["property"] }),
    markupHolder: addHolder("markup.example", { operator: `${MARKUP}\u001b[31m\u202e`, categories: ["urn:<b>x</b>"] }),
    longTextHolder: addHolder(LONG_HOST, {
      operator: "W".repeat(200),
      countries: ["SK", "CZ", "AT", "PL", "HU"],
      categories: Array.from({ length: 12 }, (_, index) => `urn:example:${"x".repeat(30)}${index}`),
    }),
    failingHolder: addHolder("broken.example"),
  };
}
