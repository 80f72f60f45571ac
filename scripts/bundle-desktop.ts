import { copyFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { build } from "esbuild";
import { buildShell } from "./build-shell.ts";
import { buildUi } from "./build-ui.ts";
import { standaloneOptions } from "./esbuild-options.ts";
import { writeLegalFiles } from "./write-notices.ts";

// The input of electron-builder: the shell, and the `isto` command that agent apps start.
const outputDirectory = "release/app";

await rm(outputDirectory, { recursive: true, force: true });
const uiMetafile = await buildUi();
const cliResult = await build({ ...standaloneOptions, entryPoints: { cli: "cli/main.ts" }, outdir: outputDirectory });
const shellMetafile = await buildShell(join(outputDirectory, "shell"), standaloneOptions);
await writeLegalFiles([uiMetafile, cliResult.metafile, shellMetafile], outputDirectory);
await copyFile("dist/isto-discovery.mcpb", join(outputDirectory, "isto-discovery.mcpb"));
await writeFile(join(outputDirectory, "package.json"), JSON.stringify({ type: "module" }));
console.log(outputDirectory);
