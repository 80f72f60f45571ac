import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { build } from "esbuild";
import { expect, it, onTestFinished } from "vitest";
import { createTempDirectory } from "../../support/cli.ts";
import { repositoryRoot } from "../../support/prerequisites.ts";
import { startTestNetwork } from "../../support/test-network.ts";

const HOST_SOURCE = `import { createResolver } from "isto-discovery";
const [registry, proxy, home] = process.argv.slice(2);
const resolver = createResolver({ registries: [registry], proxy, home });
const query = { country: "SK", category: "vehicle" };
const wish = { statement: "kombi do 9000 €" };
resolver
  .resolve(query, { wish, chooser: async ({ rows }) => ({ url: rows[0].options[0].url }) })
  .then(({ holder }) => resolver.send(holder, query, wish))
  .finally(() => resolver.close());
`;

it.each([
  ["esm", "host.mjs"],
  ["cjs", "host.cjs"],
])("a host that esbuild bundles as %s sends a wish without node_modules", async (format, fileName) => {
  const testNetwork = await startTestNetwork();
  onTestFinished(testNetwork.close);
  const holder = testNetwork.addHolder("auta.example");
  const registry = await testNetwork.startMockRegistry(() => [holder.buildEntry()]);
  const outfile = join(createTempDirectory(), fileName);
  const stdin = { contents: HOST_SOURCE, resolveDir: repositoryRoot };
  const { warnings } = await build({ stdin, bundle: true, platform: "node", format, outfile });
  expect(warnings).toEqual([]);

  await promisify(execFile)(process.execPath, [outfile, registry.url, testNetwork.proxyUrl, createTempDirectory()]);
  expect(holder.getToolCalls()).toMatchObject([{ arguments: { statement: "kombi do 9000 €" } }]);
});
