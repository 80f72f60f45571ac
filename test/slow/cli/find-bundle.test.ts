import { expect, it } from "vitest";
import { createTempDirectory, runIsto } from "../../support/cli.ts";
import { buildEntry, useResolverFixture } from "../../support/resolver/registry-fixture.ts";

const fixture = useResolverFixture();

it("declares isto find in its own bundle as the main bundle does", async () => {
  const [findBundle, mainBundle] = await Promise.all([runIsto(["find", "--help"]), runIsto(["help", "find"])]);
  expect(findBundle.stdout).toContain("Usage: isto find");
  expect(findBundle).toEqual(mainBundle);
});

it("loads undici and tldts only for a download", async () => {
  const registry = await fixture.startRegistry([buildEntry("a.example")]);
  const probe = `import { createRequire } from "node:module";
    process.on("exit", () => console.error(Object.keys(createRequire(process.execPath).cache).join()));`;
  const env = {
    ...fixture.testNetwork.env,
    ISTO_HOME: createTempDirectory(),
    NODE_OPTIONS: `--import=data:text/javascript,${encodeURIComponent(probe)}`,
  };
  async function listLoadedLibraries() {
    const { code, stderr } = await runIsto(["find", "SK", "vehicle", "--registry", registry.url], { env });
    expect(code).toBe(0);
    return ["commander", "undici", "tldts"].filter((name) => stderr.includes(name));
  }
  expect(await listLoadedLibraries()).toEqual(["commander", "undici", "tldts"]);
  expect(await listLoadedLibraries()).toEqual(["commander"]);
});
