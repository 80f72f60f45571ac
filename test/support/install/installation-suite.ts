import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, it } from "vitest";
import project from "../../../package.json" with { type: "json" };
import { createTempDirectory } from "../cli.ts";
import { findProgram, repositoryRoot } from "../prerequisites.ts";
import { startTestNetwork } from "../test-network.ts";
import { createMinimalEnvironment } from "./minimal-environment.ts";

export const INSTALL_TIMEOUT_MS = 600_000;

export const installPrerequisites = {
  "TEST_INSTALL=1 (it uses the package registry)": process.env.TEST_INSTALL,
  git: findProgram("git"),
};

const CONSUMER_SOURCE = `import { createResolver } from "isto-discovery";
import { readRegistry } from "isto-discovery/web";

export async function listHosts(url: string): Promise<string[]> {
  const resolver = createResolver({ registries: [url] });
  const { holders } = await resolver.find({ country: "SK", category: "vehicle" });
  const { entries } = readRegistry(new Uint8Array(await (await fetch(url)).arrayBuffer()));
  return [...holders.map(({ host }) => host), ...entries.map(({ id }) => id)];
}
// @ts-expect-error The declarations are not \`any\`, so a query without a category is a type error.
export const findWithoutCategory = () => createResolver({ registries: [] }).find({ country: "SK" });
`;
const compilerOptions = { strict: true, skipLibCheck: false, module: "nodenext", target: "es2022", types: [] };

/**
 * Installs the package specifier that `getSpecifier(environment)` resolves to into an empty project, and defines the
 * tests that every kind of installation must pass.
 */
export function defineInstallationTests(getSpecifier) {
  const directory = createTempDirectory();
  const installation = { directory, istoPath: join(directory, "node_modules/.bin/isto"), environment: undefined };
  const runScript = (script) => installation.environment.runScript(directory, script);
  let testNetwork, registry;

  beforeAll(async () => {
    testNetwork = await startTestNetwork();
    const holder = testNetwork.addHolder("auta.example");
    registry = await testNetwork.startMockRegistry(() => [holder.buildEntry()]);
    installation.environment = createMinimalEnvironment({
      ISTO_REGISTRY: registry.url,
      ISTO_HOME: createTempDirectory(),
    });
    writeFileSync(join(directory, "package.json"), '{"type": "module"}');
    await runScript(`npm install --engine-strict '${await getSpecifier(installation.environment)}'`);
  }, INSTALL_TIMEOUT_MS);
  afterAll(() => testNetwork.close());

  it("puts every runtime library in the project's lockfile, with no install script and no Electron", () => {
    const { packages } = JSON.parse(readFileSync(join(directory, "package-lock.json"), "utf8"));
    const expectedPaths = Object.keys(project.dependencies).map((name) => `node_modules/${name}`);
    expect(Object.keys(packages)).toEqual(expect.arrayContaining(expectedPaths));
    expect(Object.keys(packages).filter((path) => packages[path].hasInstallScript)).toEqual([]);
    expect(packages).not.toHaveProperty(["node_modules/electron"]);
  });

  it("includes the bundle for Claude Desktop, source maps and the licenses of bundled code", () => {
    const distDirectory = join(directory, "node_modules/isto-discovery/dist");
    for (const name of ["isto-discovery.mcpb", "index.js.map"])
      expect(existsSync(join(distDirectory, name))).toBe(true);
    const notices = readFileSync(join(distDirectory, "THIRD-PARTY-NOTICES.txt"), "utf8");
    for (const name of ["@modelcontextprotocol/server", "tldts", "preact", "@preact/signals"]) {
      expect(notices).toMatch(new RegExp(`^${name} \\d.*\n=+\n\n\\s*\\S`, "m"));
    }
  });

  it("runs the command", async () => {
    const result = JSON.parse(await runScript(`'${installation.istoPath}' find SK vehicle --json`));
    expect(result).toMatchObject({ outcome: "found", holders: [{ host: "auta.example" }] });
  });

  it("type-checks and runs a strict consumer of the library and of isto-discovery/web", async () => {
    writeFileSync(join(directory, "consumer.ts"), CONSUMER_SOURCE);
    writeFileSync(join(directory, "tsconfig.json"), JSON.stringify({ compilerOptions, files: ["consumer.ts"] }));
    await runScript(`node '${join(repositoryRoot, "node_modules/typescript/bin/tsc")}'`);
    const script = `import("./consumer.js").then((m) => m.listHosts("${registry.url}")).then(String).then(console.log)`;
    expect(await runScript(`node -e '${script}'`)).toBe("auta.example,auta.example\n");
  });

  return installation;
}
