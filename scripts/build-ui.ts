import { mkdir, writeFile } from "node:fs/promises";
import { extname } from "node:path";
import { build, type Metafile } from "esbuild";
import { browserOptions } from "./esbuild-options.ts";

/** Writes the desktop UI's script and style sheet as string exports, so that the server reads no asset files. */
export async function buildUi(): Promise<Metafile> {
  const { outputFiles, metafile } = await build({
    ...browserOptions,
    entryPoints: ["desktop/ui/main.tsx", "desktop/ui/styles/app.css"],
    outdir: "ui",
    write: false,
  });
  const lines = outputFiles.map(
    ({ path, text }) => `export const ${extname(path).slice(1)}: string = ${JSON.stringify(text)};\n`,
  );
  await mkdir("desktop/server/generated", { recursive: true });
  await writeFile("desktop/server/generated/ui.ts", lines.join(""));
  return metafile;
}

/** Writes the style sheet of `<isto-chooser>` as a string export, for its shadow root. */
export async function buildChooserCss(): Promise<void> {
  const { outputFiles } = await build({
    ...browserOptions,
    entryPoints: ["desktop/ui/styles/chooser.css"],
    write: false,
  });
  const source = `export const chooserCss: string = ${JSON.stringify(outputFiles[0]?.text)};\n`;
  await mkdir("desktop/ui/generated", { recursive: true });
  await writeFile("desktop/ui/generated/chooser-css.ts", source);
}

/** Writes the MCP Apps view as a string export. A host loads it as one document, without network access. */
export async function buildChatView(): Promise<Metafile> {
  const { outputFiles, metafile } = await build({
    ...browserOptions,
    entryPoints: ["desktop/chat/ui/main.tsx", "desktop/chat/ui/chat.css"],
    outdir: "chat",
    charset: "utf8",
    write: false,
  });
  const getOutput = (extension: string) => outputFiles.find(({ path }) => extname(path) === extension)?.text;
  const html = [
    '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">',
    `<title>Isto</title><style>${getOutput(".css")}</style>`,
    `<main></main><script type="module">${getOutput(".js")}</script></html>`,
  ].join("");
  await mkdir("desktop/chat/generated", { recursive: true });
  await writeFile("desktop/chat/generated/html.ts", `export const html: string = ${JSON.stringify(html)};\n`);
  return metafile;
}
