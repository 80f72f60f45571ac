import { copyFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { type BuildOptions, build, type Metafile } from "esbuild";
import { APP_NAME } from "../desktop/server/system-labels.ts";
import project from "../package.json" with { type: "json" };

/** Writes the Electron app to `outputDirectory`, whose parent directory must contain `cli.js`. */
export async function buildShell(outputDirectory: string, options: BuildOptions): Promise<Metafile> {
  const { metafile } = await build({
    ...options,
    entryPoints: ["desktop/shell/main.ts"],
    outdir: outputDirectory,
    // Every chunk resolves cli.js as "../cli.js", so chunks get no subdirectory.
    chunkNames: "[name]-[hash]",
    metafile: true,
  });
  const { version, description, license } = project;
  const manifest = { name: "isto-desktop", productName: APP_NAME, version, description, license };
  await writeFile(
    join(outputDirectory, "package.json"),
    JSON.stringify({ ...manifest, type: "module", main: "main.js" }),
  );
  await copyFile("desktop/shell/icon.png", join(outputDirectory, "icon.png"));
  return metafile;
}
