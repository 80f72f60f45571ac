import { chmod, copyFile, mkdir, writeFile } from "node:fs/promises";
import { isBuiltin } from "node:module";
import { resolve } from "node:path";
import { build, type Metafile, type Plugin } from "esbuild";
import project from "../package.json" with { type: "json" };
import { buildShell } from "./build-shell.ts";
import { buildChatView, buildChooserCss, buildUi } from "./build-ui.ts";
import { compileSchemas } from "./compile-schemas.ts";
import { browserOptions, nodeOptions, standaloneOptions } from "./esbuild-options.ts";

/** The Node entry points of `exports` in package.json, by output name. */
const LIBRARY_ENTRY_POINTS = {
  index: "resolver/index.ts",
  postgres: "resolver/postgres.ts",
  tools: "resolver/tools/index.ts",
};

/** The two that cli/bin.ts selects from, and the registry's worker thread. */
const CLI_BUNDLES = ["cli/main.ts", "cli/find-main.ts", "discovery/check/check-worker.ts"];

/**
 * Leaves libraries in node_modules, where `npm audit` and `overrides` apply to them. The one exception is the
 * proxy's MCP server: loading it unbundled makes the proxy's start 50% slower.
 */
const externalizeDependencies: Plugin = {
  name: "externalize-dependencies",
  setup({ onResolve }) {
    const proxyDirectory = resolve("resolver/proxy");
    onResolve({ filter: /^[^.]/ }, ({ path, importer, kind }) => {
      if (kind === "entry-point" || isBuiltin(path) || importer.includes("node_modules")) return;
      const packageName = /^(@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? path;
      if (packageName === "@modelcontextprotocol/server" && importer.startsWith(proxyDirectory)) return;
      if (packageName in project.dependencies || packageName === "electron") return { external: true };
      return { errors: [{ text: `${packageName} is not listed under "dependencies" in package.json.` }] };
    });
  },
};

/**
 * Loads these CommonJS packages with `require`. For `import`, Node first scans their source for export names, which
 * triples the time that tldts takes to load. The library entry points keep `import`, which users' bundlers can follow.
 */
const requireCommonJsDependencies: Plugin = {
  name: "require-commonjs-dependencies",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^(@commander-js\/extra-typings|ipaddr\.js|kysely|tldts|undici)$/ }, ({ path, kind }) =>
      kind === "import-statement" ? { path, namespace: "commonjs" } : undefined,
    );
    onLoad({ filter: /./, namespace: "commonjs" }, ({ path }) => ({
      contents: `module.exports = require("${path}");`,
    }));
  },
};

/** Each of `CLI_BUNDLES` has its own build, so that no other entry point splits its chunks. */
async function buildCli(options: typeof nodeOptions): Promise<Metafile[]> {
  const cliOptions = {
    ...options,
    banner: standaloneOptions.banner,
    plugins: [requireCommonJsDependencies, externalizeDependencies],
    outdir: "dist",
  };
  const results = await Promise.all([
    build({ ...options, entryPoints: { cli: "cli/bin.ts" }, outdir: "dist" }),
    ...CLI_BUNDLES.map((path) => build({ ...cliOptions, entryPoints: [path], entryNames: "chunks/[name]" })),
  ]);
  await chmod("dist/cli.js", 0o755);
  return results.map(({ metafile }) => metafile);
}

/** Writes the JavaScript in dist/, and returns esbuild's metadata for each output. */
export async function buildCode(): Promise<Metafile[]> {
  const [uiMetafile, chatMetafile] = await Promise.all([
    buildUi(),
    buildChatView(),
    buildChooserCss(),
    compileSchemas(),
  ]);
  const options = { ...nodeOptions, sourcemap: true, plugins: [externalizeDependencies] };
  const [cliMetafiles, libraryResult, webResult, shellMetafile] = await Promise.all([
    buildCli(options),
    build({ ...options, entryPoints: LIBRARY_ENTRY_POINTS, outdir: "dist" }),
    build({ ...browserOptions, sourcemap: true, entryPoints: { web: "desktop/web.ts" }, outdir: "dist" }),
    buildShell("dist/shell", options),
    writeBundlerEntryPoints(),
  ]);
  return [uiMetafile, chatMetafile, ...cliMetafiles, libraryResult.metafile, webResult.metafile, shellMetafile];
}

/** Targets of the "module" export condition, which bundlers select and Node ignores. */
async function writeBundlerEntryPoints(): Promise<void> {
  await mkdir("dist/bundler", { recursive: true });
  await copyFile("scripts/require-builtins.cjs", "dist/bundler/require-builtins.cjs");
  for (const name of Object.keys(LIBRARY_ENTRY_POINTS)) {
    await writeFile(`dist/bundler/${name}.js`, `import "./require-builtins.cjs";\nexport * from "../${name}.js";\n`);
  }
}
