import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { packExtension } from "@anthropic-ai/mcpb";
import { build } from "esbuild";
import project from "../package.json" with { type: "json" };
import { getToolDefinitions } from "../resolver/tools/definitions.ts";
import { buildChatView, buildUi } from "./build-ui.ts";
import { standaloneOptions } from "./esbuild-options.ts";
import { writeLegalFiles } from "./write-notices.ts";

const ENTRY_POINT = "server/mcpb.mjs";

const manifest = {
  manifest_version: "0.3",
  name: project.name,
  display_name: "Isto Intents",
  version: project.version,
  description:
    "Finds the listing portals that serve your wish, lets you choose one, and passes it on without contact data.",
  author: { name: `The ${project.name} project` },
  license: project.license,
  server: {
    type: "node",
    entry_point: ENTRY_POINT,
    mcp_config: { command: "node", args: [`\${__dirname}/${ENTRY_POINT}`] },
  },
  tools: getToolDefinitions({ hasWindow: true }).map(({ name, title }) => ({ name, description: title })),
  compatibility: { platforms: ["darwin", "win32", "linux"], runtimes: { node: project.engines.node } },
};

/** Packs the proxy for one-click installation. The official tool validates the manifest as it packs. */
export async function buildMcpb(outputPath = `dist/${project.name}.mcpb`): Promise<string> {
  const directory = await mkdtemp(join(tmpdir(), "isto-bundle-"));
  try {
    const { metafile } = await build({
      ...standaloneOptions,
      entryPoints: ["cli/mcpb.ts"],
      outdir: join(directory, "server"),
      outExtension: { ".js": ".mjs" },
    });
    await writeFile(join(directory, "manifest.json"), JSON.stringify(manifest, null, 2));
    await writeLegalFiles([metafile, await buildUi(), await buildChatView()], directory);
    if (await packExtension({ extensionPath: directory, outputPath, silent: true })) return outputPath;
    throw new Error(`packExtension failed to write ${outputPath}.`);
  } finally {
    await rm(directory, { recursive: true, force: true });
  }
}
